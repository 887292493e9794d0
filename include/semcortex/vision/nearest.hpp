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

  /// A codebook much like this one can reuse its axes and its grouping of words, and so be prepared in parts.
  [[nodiscard]] Index parts() const;
  [[nodiscard]] std::span<const Index> words_of_part(Index part) const;
  static constexpr Index most_words_in_part = 256;
  static const Index bytes_of_part;
  void prepare_part(Index part, Descriptors codewords, std::span<std::uint8_t> prepared) const;

  /// From the `codewords` and `prepared` bytes of every part in turn.
  [[nodiscard]] NearestWords from_parts(Descriptors codewords, std::span<const std::uint8_t> prepared) const;

  [[nodiscard]] const Codebook& codebook() const;

  /// `guesses`, if given, holds a likely word for each descriptor. It affects only the speed.
  [[nodiscard]] std::vector<Match> find(Descriptors descriptors, std::span<const Word> guesses = {}) const;

 private:
  struct Tables;
  explicit NearestWords(std::shared_ptr<const Tables> tables) : tables_(std::move(tables)) {}

  std::shared_ptr<const Tables> tables_;
};

}  // namespace semcortex::vision
