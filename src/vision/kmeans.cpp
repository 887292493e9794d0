#include "semcortex/vision/kmeans.hpp"

#include <algorithm>
#include <numeric>

#include "semcortex/core/error.hpp"

namespace semcortex::vision {
namespace {

/// Any factor under 2 still brings a codeword nearer to the mean, so the distortion keeps falling.
constexpr float overshoot = 1.9F;

Codebook drawn_words(const Sample& sample, Index words, Random random) {
  ensure(words <= sample.size(), "no more codewords than descriptors");
  const std::vector<Index> order = random.permutation(sample.size());
  Codebook codebook(words);
  for (Index word = 0; word < words; ++word) codebook[word] = sample[order[word]];
  return codebook;
}

std::uint8_t nearest_byte(float value) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is not negative, and this form is vectorised.
  return static_cast<std::uint8_t>(std::clamp(static_cast<int>(value + 0.5F), 0, 255));
}

void move_towards_mean(Descriptor& word, std::span<const std::uint32_t> sums, Index count, float stride) {
  const float share = stride / static_cast<float>(count);
  for (Index at = 0; at < descriptor_length; ++at)
    word[at] =
        nearest_byte(share * static_cast<float>(sums[at]) + (1 - stride) * static_cast<float>(word[at]));
}

std::vector<Index> worst_matched(std::span<const std::int32_t> squared_distances, Index count) {
  if (count == 0) return {};
  std::vector<Index> order = sequence(std::ssize(squared_distances));
  std::ranges::partial_sort(order, order.begin() + count, {},
                            [&](Index number) { return std::pair(-squared_distances[number], number); });
  order.resize(count);
  return order;
}

}  // namespace

KMeans::KMeans(const Sample& sample, Index words, Random random)
    : sample_(&sample), nearest_(drawn_words(sample, words, random)), counts_(words), sums_(words) {}

void KMeans::match(Block block, std::span<Word> words, std::span<std::int32_t> squared_distances) const {
  const auto guesses =
      words_.empty() ? std::span(words_) : std::span(words_).subspan(block.first, block.count);
  const std::vector<Match> matches = nearest_.find(sample_->gather(block), guesses);
  std::ranges::transform(matches, words.begin(), &Match::word);
  std::ranges::transform(matches, squared_distances.begin(), &Match::squared_distance);
}

void KMeans::reassign(std::span<const Word> words) {
  words_.resize(words.size(), no_word);
  for (Index number = 0; number < sample_->size(); ++number) {
    const Word from = words_[number];
    const Word to = words_[number] = words[number];
    if (from == to) continue;
    const Descriptor descriptor = (*sample_)[number];
    std::ranges::transform(sums_[to], descriptor, sums_[to].begin(), std::plus<>());
    ++counts_[to];
    if (from == no_word) continue;
    std::ranges::transform(sums_[from], descriptor, sums_[from].begin(), std::minus<>());
    --counts_[from];
  }
}

double KMeans::update(std::span<const Word> words, std::span<const std::int32_t> squared_distances,
                      bool last) {
  const float stride = last || words_.empty() ? 1 : overshoot;
  reassign(words);
  Codebook codebook = nearest_.codebook();
  const std::vector<Index> worst = worst_matched(squared_distances, std::ranges::count(counts_, 0));
  auto next_worst = worst.begin();
  for (std::size_t word = 0; word < codebook.size(); ++word) {
    if (counts_[word] == 0) {
      codebook[word] = (*sample_)[*next_worst++];
    } else {
      move_towards_mean(codebook[word], sums_[word], counts_[word], stride);
    }
  }
  nearest_ = NearestWords(std::move(codebook), nearest_);
  const Index total = std::accumulate(squared_distances.begin(), squared_distances.end(), Index{0});
  return static_cast<double>(total) / static_cast<double>(sample_->size());
}

Codebook codebook_from(ConstMatrixRef table) {
  const double least = table.minCoeff<Eigen::PropagateNaN>();
  const double greatest = table.maxCoeff<Eigen::PropagateNaN>();
  const bool on_scale = least > -0.5 && greatest > 1 && greatest < 255.5;
  if (!on_scale)
    throw InputError(
        "the codewords' values run from {} to {}\n  They must be on the descriptors' scale, 0 to 255.", least,
        greatest);
  Codebook codebook(table.rows());
  for (Index word = 0; word < table.rows(); ++word)
    std::ranges::transform(row_of(table, word), codebook[word].begin(),
                           [](double value) { return nearest_byte(static_cast<float>(value)); });
  return codebook;
}

}  // namespace semcortex::vision
