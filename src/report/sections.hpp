#pragma once

#include "semcortex/report/page.hpp"

namespace semcortex::report {

/// By command, what adds its methods and then its figures to a page.
using Sections = std::map<std::string, void (*)(const Source&, Page&)>;

Sections similarity_sections();
Sections encoding_sections();

}  // namespace semcortex::report
