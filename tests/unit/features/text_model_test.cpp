#include "semcortex/features/text_model.hpp"

#include <gmock/gmock.h>

#include "semcortex/core/random.hpp"

namespace semcortex::features {
namespace {

using testing::ElementsAre;
using Words = std::vector<std::string>;

/// Words as tokens. An empty one ends a sentence.
struct Sentences {
  explicit Sentences(const Words& words) {
    for (const std::string& word : words) {
      tokens.push_back({static_cast<std::uint32_t>(text.size()), static_cast<std::uint32_t>(word.size())});
      text += word;
    }
    text.append(Tokens::padding, 'x');
  }
  [[nodiscard]] Tokens from(Index first, Index count) const {
    return {text.data(), std::span(tokens).subspan(first, count)};
  }

  std::string text;
  std::vector<Token> tokens;
};

/// Counts each share in a counter of its own, a few tokens at a time, and sums the counters.
WordCounter count_in_shares(const Words& corpus, const Targets& targets, Index window, Index share_size) {
  const Sentences sentences(corpus);
  const Index size = std::ssize(corpus);
  WordCounter sum(targets.spellings(), window);
  for (Index first = 0; first < size; first += share_size) {
    WordCounter counter(targets.spellings(), window);
    const Index end = std::min(first + share_size, size);
    for (Index at = first; at < end; at += 5) counter.add(sentences.from(at, std::min<Index>(5, end - at)));
    for (Index at = end; at < size && counter.add_following(sentences.from(at, 1));) ++at;
    counter.end_share();
    sum.absorb(counter.saved());
  }
  return sum;
}

/// Every word x every word, straight from the definition.
Matrix count_plainly(const Words& corpus, const Words& words, Index window) {
  Matrix counts = Matrix::Zero(std::ssize(words), std::ssize(words));
  const auto id = [&](Index at) { return std::ranges::find(words, corpus[at]) - words.begin(); };
  for (Index at = 0; at < std::ssize(corpus); ++at)
    for (Index later = at + 1; later <= at + window && later < std::ssize(corpus); ++later) {
      if (corpus[at].empty() || corpus[later].empty()) break;
      ++counts(id(at), id(later));
      ++counts(id(later), id(at));
    }
  return counts;
}

TEST(WordCounter, CountsAndMarginalsFollowTheDefinitionWhereverTheCorpusIsCut) {
  const Words words{"a", "elevenbytes", "twelve_bytes", "twelve_bytez", "b", "elevenbytez"};
  Random random(1, "corpus");
  Words corpus;
  for (int i = 0; i < 300; ++i) corpus.push_back(random.below(8) == 0 ? "" : words[random.below(6)]);
  const Targets targets(Words(words.begin(), words.begin() + 3), {});
  for (const Index window : {1, 2, 7})
    for (const Index share_size : {1, 3, 16, 300}) {
      const WordCounter counts = count_in_shares(corpus, targets, window, share_size);
      const Matrix expected = count_plainly(corpus, words, window);
      const SparseTable table = targets.table(counts, words);
      EXPECT_EQ(Matrix(table), expected.topRows(3));
      EXPECT_EQ(targets.frequencies(counts)[2], std::ranges::count(corpus, words[2]));
      const SparseTable lmi = weighted(table, Weighting::lmi, corpus_marginals(table, counts, words));
      EXPECT_TRUE(Matrix(lmi).isApprox(weighted(expected, Weighting::lmi).topRows(3)));
    }
}

TEST(TextModel, ContextsKeepTheirPartOfSpeechAndTargetsSumOverIt) {
  const Words corpus{"the-x", "bear-n", "bear-v", "cub-n", "", "cub-n", "ant-n", "bear-v"};
  const Targets targets(Words{"bear"}, all_parts_of_speech);
  const WordCounter counts = count_in_shares(corpus, targets, 1, 100);
  EXPECT_THAT(tagged_contexts(counts, {2, 5, 5}), ElementsAre("cub-n", "ant-n", "bear-v"));
  EXPECT_THAT(frequent_words(counts, 9, 2, all_parts_of_speech), ElementsAre("bear", "cub"));
  EXPECT_EQ(Matrix(targets.table(counts, Words{"the-x", "cub-n", "bear-n"})), (Matrix{{1, 1, 1}}));
}

TEST(Vocabulary, KeepsItsNumbersAsItGrows) {
  Vocabulary vocabulary;
  const auto word = [](WordId id) { return std::string(id % 20, '\0') + std::to_string(id); };
  for (WordId id = 0; id < 3000; ++id) ASSERT_EQ(vocabulary.add(word(id)), id);
  for (WordId id = 0; id < 3000; ++id) ASSERT_EQ(vocabulary.find(word(id)), id);
  EXPECT_EQ(vocabulary.find(word(3000)), no_word);
}

TEST(Reduction, TheTruncatedSparseSvdFindsPlantedComponents) {
  // One entry in each row and column: the singular values are the entries.
  SparseTable table(400, 500);
  for (int row = 0; row < 400; ++row) table.insert(row, row * 7 % 500) = row == 9 ? -1000 : row;
  const Reduction leading = reduced(table, 3);
  Matrix expected = Matrix::Zero(400, 3);
  expected(9, 0) = 1000;
  expected(399, 1) = 399;
  expected(398, 2) = 398;
  EXPECT_TRUE(leading.vectors.isApprox(expected, 1e-6));
}

}  // namespace
}  // namespace semcortex::features
