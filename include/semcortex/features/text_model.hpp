#pragma once

#include <string>
#include <vector>

#include "semcortex/features/cooccurrence.hpp"
#include "semcortex/features/part_of_speech.hpp"
#include "semcortex/features/sparse.hpp"

// Lists of the most frequent words are in falling order of frequency, and ties are in order of spelling.
namespace semcortex::features {

/// The parts of speech in which a word is counted. Empty for a plain corpus.
using Parts = std::span<const PartOfSpeech>;

std::vector<std::string> plain_contexts(const WordCounter& counts, Index most);

/// Nouns, then adjectives, then verbs. `most` has a number for each, or one that is divided 4:1:1.
std::vector<std::string> tagged_contexts(const WordCounter& counts, std::vector<Index> most);

/// Up to `most` words, or lemmas summed over `parts`, that occur at least `least_frequency` times.
std::vector<std::string> frequent_words(const WordCounter& counts, Index most, Index least_frequency,
                                        Parts parts);

/// The words that get a vector, and the corpus's spellings that count towards each.
class Targets {
 public:
  /// `words` are all different.
  Targets(std::span<const std::string> words, Parts parts);

  [[nodiscard]] const Vocabulary& spellings() const { return spellings_; }
  [[nodiscard]] Index size() const { return spellings_.size() / spellings_per_word_; }

  /// These two take a counter that was made with `spellings`.
  [[nodiscard]] std::vector<Index> frequencies(const WordCounter& counts) const;
  [[nodiscard]] SparseTable table(const WordCounter& counts, std::span<const std::string> contexts) const;

 private:
  Vocabulary spellings_;
  Index spellings_per_word_;
};

/// The marginals of the table that has a row for every word of the corpus, so that a word's weights do not
/// depend on which other words were asked for.
Marginals corpus_marginals(const SparseTable& table, const WordCounter& counts,
                           std::span<const std::string> contexts);

/// The memory that counting is projected to need, from how the words and pairs of English grow with its
/// length.
Index projected_count_bytes(Index tokens, Index window, bool whole_vocabulary);

}  // namespace semcortex::features
