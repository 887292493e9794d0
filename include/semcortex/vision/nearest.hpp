#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "semcortex/vision/sift.hpp"

namespace semcortex::vision {

/// The number of a codeword or of a mixture's component: one of the paper's "visual features".
using Word = std::int32_t;
inline constexpr Word no_word = -1;

using Codebook = std::vector<Descriptor>;

struct Match {
  Word word = no_word;
  std::int32_t squared_distance = 0;
};

/// Finds each descriptor's nearest codeword, the lowest-numbered among equals, exactly as a search of all
/// would. Most codewords are ruled out by bounds from a few principal components.
class NearestWords {
 public:
  explicit NearestWords(Codebook codebook);

  /// For a codebook much like an earlier one, whose principal axes are then reused.
  NearestWords(Codebook codebook, const NearestWords& earlier);

  [[nodiscard]] const Codebook& codebook() const;

  /// `guesses`, if given, holds a likely word for each descriptor. It affects only the speed.
  [[nodiscard]] std::vector<Match> find(Descriptors descriptors, std::span<const Word> guesses = {}) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace semcortex::vision
