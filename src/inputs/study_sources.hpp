#pragma once

#include "inputs/path_pattern.hpp"
#include "semcortex/inputs/found_study.hpp"

namespace semcortex::inputs {

inline constexpr const char* unnamed_subject = "subject";

/// The run that a path gives, followed by the run within that file or folder.
std::string joined_run(const std::string& outer, const std::string& inner);

void add_nilearn(const StudySources& sources, FoundStudy& study);
void add_glmsingle(const StudySources& sources, const PathMatch& match, FoundStudy& study);
void add_cosmo(const io::MatrixSource& pattern, const PathMatch& match, FoundStudy& study);

}  // namespace semcortex::inputs
