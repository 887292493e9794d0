#include "semcortex/features/text_model.hpp"

#include "semcortex/core/error.hpp"

namespace semcortex::features {
namespace {

bool is_among(std::string_view spelling, Parts parts) {
  return parts.empty() || std::ranges::contains(parts, part_of(spelling));
}

std::vector<std::string> most_frequent(const Vocabulary& words, std::span<const Index> frequencies,
                                       Index most, Index least_frequency, Parts parts) {
  std::vector<std::pair<Index, std::string_view>> ranked;
  for (Index id = 0; id < words.size(); ++id)
    if (frequencies[id] >= least_frequency && is_among(words.word(id), parts))
      ranked.emplace_back(-frequencies[id], words.word(id));
  const auto end = ranked.begin() + std::min(most, std::ssize(ranked));
  std::nth_element(ranked.begin(), end, ranked.end());
  std::sort(ranked.begin(), end);
  std::vector<std::string> chosen;
  for (const auto& [order, word] : std::span(ranked.begin(), end)) chosen.emplace_back(word);
  return chosen;
}

}  // namespace

std::vector<std::string> plain_contexts(const WordCounter& counts, Index most) {
  return most_frequent(counts.words(), counts.frequencies(), most, 1, {});
}

std::vector<std::string> tagged_contexts(const WordCounter& counts, std::vector<Index> most) {
  if (most.size() == 1) most = {most[0] - most[0] / 6 * 2, most[0] / 6, most[0] / 6};
  std::vector<std::string> contexts;
  for (std::size_t i = 0; i < most.size(); ++i)
    std::ranges::move(
        most_frequent(counts.words(), counts.frequencies(), most[i], 1, {&all_parts_of_speech[i], 1}),
        std::back_inserter(contexts));
  return contexts;
}

std::vector<std::string> frequent_words(const WordCounter& counts, Index most, Index least_frequency,
                                        Parts parts) {
  if (parts.empty()) return most_frequent(counts.words(), counts.frequencies(), most, least_frequency, {});
  Vocabulary lemmas;
  std::vector<Index> frequencies(counts.words().size());
  for (Index id = 0; id < counts.words().size(); ++id) {
    const std::string_view spelling = counts.words().word(id);
    if (is_among(spelling, parts)) frequencies[lemmas.add(lemma_of(spelling))] += counts.frequencies()[id];
  }
  return most_frequent(lemmas, frequencies, most, least_frequency, {});
}

Targets::Targets(std::span<const std::string> words, Parts parts)
    : spellings_per_word_(std::max<Index>(std::ssize(parts), 1)) {
  for (const std::string& word : words) {
    if (parts.empty()) spellings_.add(word);
    for (const PartOfSpeech part : parts) spellings_.add(word + '-' + static_cast<char>(part));
  }
  ensure(size() == std::ssize(words), "target words that are all different");
}

std::vector<Index> Targets::frequencies(const WordCounter& counts) const {
  std::vector<Index> sums(size());
  for (Index id = 0; id < spellings_.size(); ++id) sums[id / spellings_per_word_] += counts.frequencies()[id];
  return sums;
}

SparseTable Targets::table(const WordCounter& counts, std::span<const std::string> contexts) const {
  if (2 * counts.pairs().size() > std::numeric_limits<SparseTable::StorageIndex>::max())
    throw InputError("the corpus has over a billion different pairs\nAsk for fewer words or contexts.");
  std::vector<WordId> columns(counts.words().size(), no_word);
  for (WordId column = 0; column < contexts.size(); ++column)
    columns[counts.words().find(contexts[column])] = column;
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(2 * counts.pairs().size());
  const auto enter = [&](WordId target, WordId other, Index count) {
    if (count != 0 && target < spellings_.size() && columns[other] != no_word)
      entries.emplace_back(target / spellings_per_word_, columns[other], count);
  };
  for (const PairCount& pair : counts.pairs().slots()) {
    enter(pair.first, pair.second, pair.count);
    enter(pair.second, pair.first, pair.count);
  }
  SparseTable sums(size(), std::ssize(contexts));
  sums.setFromTriplets(entries.begin(), entries.end());
  return sums;
}

Marginals corpus_marginals(const SparseTable& table, const WordCounter& counts,
                           std::span<const std::string> contexts) {
  Marginals marginals{table * Vector::Ones(table.cols()), Vector(table.cols())};
  for (Index column = 0; column < table.cols(); ++column)
    marginals.columns[column] = static_cast<double>(counts.neighbours(counts.words().find(contexts[column])));
  marginals.total = marginals.columns.sum();
  return marginals;
}

Index projected_count_bytes(Index tokens, Index window, bool whole_vocabulary) {
  const double words = 15 * std::pow(tokens, 0.55);
  const double pairs = whole_vocabulary ? 15 * std::pow(tokens * window, 0.72) : words;
  return static_cast<Index>(150 * words + 100 * pairs);
}

}  // namespace semcortex::features
