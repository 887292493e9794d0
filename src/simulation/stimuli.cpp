#include "semcortex/simulation/stimuli.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "semcortex/simulation/movies.hpp"

namespace semcortex::simulation {
namespace {

constexpr Index tile_side = 32;
constexpr Index tiles_across = 4;

/// `count` nouns in random order, each as often as its likeness to `word` warrants. Equal steps along the
/// summed likenesses leave almost no sampling noise, so little material is needed.
std::vector<Index> nouns_like(const Matrix& features, Index word, Index count, Random& random) {
  Vector summed(features.rows());
  double total = 0;
  for (Index other = 0; other < features.rows(); ++other)
    summed[other] = total += std::clamp(features.row(word).dot(features.row(other)) + 0.1, 0.0, 0.9);
  const double offset = random.uniform();
  std::vector<Index> nouns;
  for (Index draw = 0; draw < count; ++draw) {
    const double place = total * (static_cast<double>(draw) + offset) / static_cast<double>(count);
    nouns.push_back(std::lower_bound(summed.begin(), summed.end() - 1, place) - summed.begin());
  }
  random.shuffle(std::span(nouns));
  return nouns;
}

std::string made_up_word(Index number) {
  constexpr std::string_view consonants = "bdfgklmnprstv";
  constexpr std::string_view vowels = "aeiou";
  std::string word = "z";
  for (int syllable = 0; syllable < 2; ++syllable, number /= std::ssize(consonants) * std::ssize(vowels)) {
    word += vowels[number % std::ssize(vowels)];
    word += consonants[number / std::ssize(vowels) % std::ssize(consonants)];
  }
  return word;
}

/// Each argument is from 0 to 1.
Pixel pixel_of_hsv(double hue, double saturation, double value) {
  const auto channel = [&](double start) {
    const double turn = std::fmod(start + 6 * hue, 6);
    const double dimmed = saturation * std::clamp(std::min(turn, 4 - turn), 0.0, 1.0);
    return static_cast<std::uint8_t>(std::lround(255 * value * (1 - dimmed)));
  };
  return {channel(5), channel(3), channel(1)};
}

/// Hue, saturation and value are each striped in one of four directions, which makes 64 kinds.
void draw_tile(Image& picture, Index tile, Index kind) {
  constexpr std::array<std::array<Index, 2>, 4> directions{{{1, 0}, {0, 1}, {1, 1}, {1, -1}}};
  for (Index y = 0; y < tile_side; ++y)
    for (Index x = 0; x < tile_side; ++x) {
      const auto stripes = [&](Index digits) {
        const auto [right, down] = directions.at(digits % 4);
        return std::sin(std::numbers::pi * static_cast<double>(right * x + down * y) / 4);
      };
      picture.at(tile % tiles_across * tile_side + x, tile / tiles_across * tile_side + y) = pixel_of_hsv(
          0.5 + 0.2 * stripes(kind), 0.6 + 0.3 * stripes(kind / 4), 0.65 + 0.3 * stripes(kind / 16));
    }
}

}  // namespace

std::string simulate_corpus(const NounModels& models, std::uint64_t seed) {
  constexpr Index lines_per_word = 200;
  constexpr Index contexts_per_noun = 4;
  std::string corpus;
  for (Index word = 0; word < std::ssize(models.words); ++word) {
    Random random(seed, "corpus", word);
    Index place = 0;
    for (const Index noun : nouns_like(models.text, word, 4 * lines_per_word, random)) {
      corpus += made_up_word(noun * contexts_per_noun + random.below(contexts_per_noun));
      if (++place % 4 == 2) corpus += " " + models.words[word];
      corpus += place % 4 == 0 ? '\n' : ' ';
    }
  }
  return corpus;
}

std::vector<Image> simulate_pictures(const NounModels& models, Index word, std::uint64_t seed) {
  constexpr Index tiles = tiles_across * tiles_across;
  std::vector<Image> pictures(4, Image({tiles_across * tile_side, tiles_across * tile_side}));
  Random random(seed, "pictures", word);
  const std::vector<Index> kinds = Random(seed, "kinds of tile").permutation(64);
  const std::vector<Index> nouns = nouns_like(models.image, word, tiles * std::ssize(pictures), random);
  for (Index tile = 0; tile < std::ssize(nouns); ++tile)
    draw_tile(pictures[tile / tiles], tile % tiles, kinds.at(nouns[tile]));
  return pictures;
}

std::vector<std::uint8_t> simulate_film(std::span<const double> motion, Random random) {
  constexpr auto frames_per_sample = static_cast<Index>(film_frames_per_second * movie_tr_seconds);
  std::vector<double> texture(film_side * film_side);
  for (double& level : texture) level = 2 * random.uniform() - 1;
  std::vector<std::uint8_t> film;
  for (Index frame = 0; frame < std::ssize(motion) * frames_per_sample; ++frame) {
    const double contrast =
        std::min(127.0, 3 * std::exp(0.75 * motion[frame / frames_per_sample] / motion_unit));
    for (Index pixel = 0; pixel < std::ssize(texture); ++pixel)
      film.push_back(
          static_cast<std::uint8_t>(std::lround(128 + contrast * texture[(pixel + frame) % texture.size()])));
  }
  return film;
}

}  // namespace semcortex::simulation
