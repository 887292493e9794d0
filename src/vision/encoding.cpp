#include "semcortex/vision/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace semcortex::vision {
namespace {

/// Calls use(site number, descriptor, shares) for each descriptor.
void for_each_share(const Image& image, const Part& part, const Mixture& mixture, const auto& use) {
  stream_dense_sift(image, part, 0, SiteGrid(image.size).count(), [&](const Patches& patches) {
    std::vector<Shares> shares(patches.sites.size());
    mixture.share_out(patches.descriptors, shares);
    for (std::size_t at = 0; at < shares.size(); ++at)
      use(patches.sites[at], patches.descriptors[at], shares[at]);
  });
}

void soft_counts(const Image& image, const Part& part, const Mixture& mixture, std::span<float> vector) {
  const SiteGrid grid(image.size);
  Matrix counts = Matrix::Zero(region_count, mixture.size());
  for_each_share(image, part, mixture, [&](Index site, const Descriptor&, const Shares& shares) {
    for (const Index region : regions_of(grid.at(site), image.size))
      for (Index place = 0; place < most_shares; ++place)
        counts(region, shares.words[place]) += shares.probabilities[place];
  });
  std::ranges::copy(values_of(counts), vector.begin());
}

void fisher_vectors(const Image& image, const Part& part, const Mixture& mixture, std::span<float> vector) {
  const SiteGrid grid(image.size);
  std::vector<Moments> regions(region_count, Moments(mixture));
  for_each_share(image, part, mixture, [&](Index site, const Descriptor& descriptor, const Shares& shares) {
    for (const Index region : regions_of(grid.at(site), image.size)) regions[region].add(descriptor, shares);
  });
  auto out = vector.begin();
  for (const Moments& region : regions) out = std::ranges::copy(values_of(region.fisher_vector()), out).out;
}

std::string name_in_region(Encoding encoding, Index words, Index place) {
  if (encoding != Encoding::fisher) return std::to_string(place);
  const Index row = place / descriptor_length;
  return fmt::format("{}_{}_{}", row < words ? "mean" : "deviation", row % words, place % descriptor_length);
}

}  // namespace

Index vector_length(Encoding encoding, Index words) {
  return region_count * words * (encoding == Encoding::fisher ? 2 * descriptor_length : 1);
}

std::vector<std::string> feature_names(Encoding encoding, Index words) {
  std::vector<std::string> names;
  for (const char* region : region_names)
    for (Index place = 0; place < vector_length(encoding, words) / region_count; ++place)
      names.push_back(fmt::format("{}_{}", region, name_in_region(encoding, words, place)));
  return names;
}

void assign_words(const Patches& patches, const NearestWords& nearest, Index first, std::span<Word> words) {
  std::ranges::fill(words, no_word);
  const std::vector<Match> matches = nearest.find(patches.descriptors);
  for (std::size_t at = 0; at < matches.size(); ++at) words[patches.sites[at] - first] = matches[at].word;
}

std::vector<Word> likeliest_words(const Image& image, const Part& part, const Mixture& mixture) {
  std::vector<Word> words(SiteGrid(image.size).count(), no_word);
  for_each_share(image, part, mixture,
                 [&](Index site, const Descriptor&, const Shares& shares) { words[site] = shares.words[0]; });
  return words;
}

void count_words(const SiteGrid& grid, std::span<const Word> words, std::span<float> vector) {
  const Index codewords = std::ssize(vector) / region_count;
  std::ranges::fill(vector, 0.0F);
  auto word = words.begin();
  for (const Scale& scale : grid.scales()) {
    for (Index row = 0; row < scale.rows && scale.columns > 0; ++row) {
      // Along a row the regions change once, in the middle of the picture.
      Site site = scale.at(scale.first + row * scale.columns);
      const auto left = regions_of(site, grid.size());
      const auto right = regions_of({grid.size().width - 1, site.y, site.bin_size}, grid.size());
      for (Index column = 0; column < scale.columns; ++column, ++word, site.x += site_step) {
        if (*word == no_word) continue;
        for (const Index region : 2 * site.x < grid.size().width ? left : right)
          ++vector[region * codewords + *word];
      }
    }
  }
}

void encode(const Image& image, const Part& part, const Mixture& mixture, Encoding encoding,
            std::span<float> vector) {
  (encoding == Encoding::fisher ? fisher_vectors : soft_counts)(image, part, mixture, vector);
}

}  // namespace semcortex::vision
