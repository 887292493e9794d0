#pragma once

#include <string>
#include <vector>

#include "semcortex/io/files.hpp"

namespace semcortex::inputs {

/// What stood for each mark of a pattern; empty where it has no such mark.
struct PathMatch {
  io::Path path;
  std::string subject;
  std::string run;
};

/// The files and folders that fit, in natural order. {subject}, {run} and * each stand for part of one name,
/// and a repeated mark for the same part. Throws InputError if nothing fits.
std::vector<PathMatch> match_paths(const io::Path& pattern);

/// `pattern` with the marks of `match` filled in.
io::Path path_for_match(const io::Path& pattern, const PathMatch& match);

}  // namespace semcortex::inputs
