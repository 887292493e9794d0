#pragma once

#include "semcortex/report/page.hpp"

namespace semcortex::report {

/// By command, what adds its methods and then its figures to a page.
using Sections = std::map<std::string, void (*)(const Source&, Page&)>;

void describe_rsa(const Source& source, Page& page);
void add_rsa_methods(const Source& source, Page& page);
void describe_decode(const Source& source, Page& page);
void describe_searchlight(const Source& source, Page& page);
void describe_image_model(const Source& source, Page& page);
void describe_text_model(const Source& source, Page& page);
void describe_combined_models(const Source& source, Page& page);
void describe_model_scores(const Source& source, Page& page);

Sections similarity_sections();
Sections encoding_sections();

}  // namespace semcortex::report
