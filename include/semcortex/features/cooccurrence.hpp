#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "semcortex/features/vocabulary.hpp"

namespace semcortex::features {

/// How often two words stood within a window of each other, in either order. `first` <= `second`.
struct PairCount {
  WordId first = 0;
  WordId second = 0;
  Index count = 0;
};

/// A hash table of pairs.
class PairCounts {
 public:
  /// Pairs wait in a list until `settle`, so that their slots can be fetched ahead of their use.
  void add(WordId one, WordId other, Index count) {
    waiting_.push_back({std::min(one, other), std::max(one, other), count});
    if (waiting_.size() == 4096) settle();
  }
  void settle();
  void reserve(Index pairs);

  /// In no order, and mixed with empty slots, whose count is 0.
  [[nodiscard]] std::span<const PairCount> slots() const { return slots_; }
  [[nodiscard]] Index size() const { return size_; }

 private:
  [[nodiscard]] std::size_t home_of(const PairCount& pair) const;
  void insert(const PairCount& pair);

  std::vector<PairCount> waiting_;
  std::vector<PairCount> slots_ = std::vector<PairCount>(256);
  Index size_ = 0;
};

/// Counts every word of a corpus, and the pairs that have a target in them, share by share.
/// A pair belongs to the share of its earlier token, so the sums are the same wherever the corpus is cut.
class WordCounter {
 public:
  /// The targets keep their numbers. If `contexts` are given, pairs with any other word are not kept.
  WordCounter(Vocabulary targets, Index window, std::span<const std::string> contexts = {});

  /// A share's next tokens.
  void add(const Tokens& batch);

  /// Tokens that follow the share, and may complete its last windows. Returns whether more are needed.
  bool add_following(const Tokens& batch);

  void end_share();

  /// Between shares: the counts as bytes, and adding in those of a counter that was made alike.
  [[nodiscard]] std::vector<std::byte> saved() const;
  void absorb(std::span<const std::byte> saved);

  [[nodiscard]] const Vocabulary& words() const { return words_; }
  [[nodiscard]] std::span<const Index> frequencies() const { return frequencies_; }
  [[nodiscard]] const PairCounts& pairs() const { return pairs_; }

  [[nodiscard]] Index tokens() const { return std::reduce(frequencies_.begin(), frequencies_.end()); }
  [[nodiscard]] Index types() const { return words_.size() - std::ranges::count(frequencies_, 0); }

  /// The tokens in the windows of all a word's occurrences.
  [[nodiscard]] Index neighbours(WordId word) const {
    return 2 * window_ * frequencies_[word] - lost_neighbours_[word];
  }

 private:
  void look_up(const Tokens& batch, std::span<WordId> ids);
  void count_sentence(std::span<const WordId> ids, Index first_new);
  void close_sentence(std::span<const WordId> ids);
  void count_pair(WordId one, WordId other);

  Vocabulary words_;
  WordId targets_end_;
  WordId contexts_end_ = no_word;
  Index window_;
  std::vector<WordId> open_;  ///< The last tokens of the unfinished sentence.
  Index following_ = 0;       ///< Tokens seen beyond the share.
  std::vector<Index> frequencies_;
  std::vector<Index> lost_neighbours_;  ///< Places in a word's windows that lay outside the sentence.
  PairCounts pairs_;
};

}  // namespace semcortex::features
