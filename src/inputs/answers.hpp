#pragma once

#include "semcortex/brain/mask.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/io/files.hpp"

// The answers of a survey, as bytes. Each take_ removes from the front what the matching append_ added.
namespace semcortex::inputs {

void append_grid(std::string& answer, const brain::Grid& grid);
brain::Grid take_grid(std::string_view& answer);

void append_mask(std::string& answer, const brain::Mask& mask);
brain::Mask take_mask(std::string_view& answer);

void append_texts(std::string& answer, const std::vector<std::string>& texts);
std::vector<std::string> take_texts(std::string_view& answer);

/// They are taken as absolute paths, which Job::input then need not look up again on every rank.
void append_files(std::string& answer, const std::vector<io::Path>& files);
void take_files(std::string_view& answer, std::vector<io::Path>& files);

}  // namespace semcortex::inputs
