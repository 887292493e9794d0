#pragma once

#include <string>
#include <vector>

#include "semcortex/features/similarity.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// The pairs are places in `words`.
struct Ratings {
  std::vector<std::string> words;
  std::vector<features::RatedPair> pairs;
};

/// A table of two words and a score, with or without a header, as MEN, WordSim353 and SimLex are published.
/// The score is the first number after the words.
Ratings read_ratings(const Path& path);

}  // namespace semcortex::io
