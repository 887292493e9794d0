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
  std::vector<Index> order = sequence(std::ssize(squared_distances));
  std::ranges::partial_sort(order, order.begin() + count, {},
                            [&](Index number) { return std::pair(-squared_distances[number], number); });
  order.resize(count);
  return order;
}

using DescriptorSum = std::array<std::uint32_t, descriptor_length>;

/// For each of `chosen`, the sum of the descriptors that are matched with it.
std::vector<DescriptorSum> sums_of(std::span<const Index> chosen, Index codebook_size, const Sample& sample,
                                   std::span<const Word> words) {
  std::vector<DescriptorSum> sums(chosen.size());
  std::vector<DescriptorSum*> sum_of_word(codebook_size);
  for (std::size_t at = 0; at < chosen.size(); ++at) sum_of_word[chosen[at]] = &sums[at];
  for (Index number = 0; number < sample.size(); ++number) {
    DescriptorSum* const sum = sum_of_word[words[number]];
    if (sum == nullptr) continue;
    const Descriptor descriptor = sample[number];
    std::ranges::transform(*sum, descriptor, sum->begin(), std::plus<>());
  }
  return sums;
}

}  // namespace

double Matches::mean_squared_distance() const {
  const Index total = std::accumulate(squared_distances.begin(), squared_distances.end(), Index{0});
  return static_cast<double>(total) / static_cast<double>(squared_distances.size());
}

KMeans::KMeans(const Sample& sample, Index words, Random random)
    : sample_(&sample), nearest_(drawn_words(sample, words, random)) {}

void KMeans::match(Block block, std::span<Word> words, std::span<std::int32_t> squared_distances) const {
  const auto guesses =
      words_.empty() ? std::span(words_) : std::span(words_).subspan(block.first, block.count);
  const std::vector<Match> matches = nearest_.find(sample_->gather(block), guesses);
  std::ranges::transform(matches, words.begin(), &Match::word);
  std::ranges::transform(matches, squared_distances.begin(), &Match::squared_distance);
}

void KMeans::move(Index part, const Matches& matches, bool last, std::span<Descriptor> moved,
                  std::span<std::uint8_t> prepared) const {
  const float stride = last || words_.empty() ? 1 : overshoot;
  const Codebook& codebook = nearest_.codebook();
  const std::span<const Index> own = nearest_.words_of_part(part);
  const std::vector<DescriptorSum> sums = sums_of(own, std::ssize(codebook), *sample_, matches.words);
  std::vector<std::int32_t> counts(codebook.size());
  for (const Word word : matches.words) ++counts[word];
  std::vector<Index> worst;
  for (std::size_t at = 0; at < own.size(); ++at) {
    if (counts[own[at]] > 0) {
      moved[at] = codebook[own[at]];
      move_towards_mean(moved[at], sums[at], counts[own[at]], stride);
      continue;
    }
    if (worst.empty()) worst = worst_matched(matches.squared_distances, std::ranges::count(counts, 0));
    moved[at] = (*sample_)[worst[std::count(counts.begin(), counts.begin() + own[at], 0)]];
  }
  nearest_.prepare_part(part, moved, prepared);
}

void KMeans::adopt(const Matches& matches, Descriptors moved, std::span<const std::uint8_t> prepared) {
  words_.assign(matches.words.begin(), matches.words.end());
  nearest_ = nearest_.from_parts(moved, prepared);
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
