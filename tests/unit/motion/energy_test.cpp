#include "semcortex/motion/energy.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>
#include <set>

#include "semcortex/core/random.hpp"

namespace semcortex::motion {
namespace {

using Film = std::vector<std::uint8_t>;
constexpr double turn = 2 * std::numbers::pi;

/// A grey film whose level is given by x, y and the frame.
template <class Level>
Film film_of(Index frames, Level level) {
  Film film;
  for (Index frame = 0; frame < frames; ++frame)
    for (int y = 0; y < frame_side; ++y)
      for (int x = 0; x < frame_side; ++x)
        film.insert(film.end(), 3, static_cast<std::uint8_t>(level(x / 95.0, y / 95.0, frame)));
  return film;
}

Film noise(Index frames) {
  Random random(1, "film");
  return film_of(frames, [&](double, double, Index) { return random.below(256); });
}

MatrixF energies_of(const Film& film, const Pyramid& pyramid, double fps, double tr, Block samples) {
  const Timing timing{std::ssize(film) / frame_bytes, fps, tr};
  const Block needed = frames_needed(timing, samples);
  Index at = needed.first * frame_bytes;
  MatrixF energies = mean_energies(FilterBank(pyramid), timing, samples, [&](std::span<std::uint8_t> out) {
    std::copy_n(&film.at(at + out.size() - 1) + 1 - out.size(), out.size(), out.begin());
    at += std::ssize(out);
  });
  EXPECT_EQ(at, needed.end() * frame_bytes);
  return energies;
}

/// The phase of a wave that drifts as the filter prefers.
double phase_of(const Filter& filter, double x, double y, double seconds) {
  const double angle = filter.direction_degrees / 360 * turn;
  const double along = (x - filter.x) * std::cos(angle) - (y - filter.y) * std::sin(angle);
  return turn * (filter.cycles_per_image * along - filter.hertz * seconds);
}

double envelope_of(const Filter& filter, double x, double y) {
  return std::exp(-std::pow(std::hypot(x - filter.x, y - filter.y) / filter.sigma, 2) / 2);
}

double lightness_of(double level) {
  const double luminance = level > 10 ? std::pow((level / 255 + 0.055) / 1.055, 2.4) : level / 255 / 12.92;
  return luminance > 0.008856 ? 116 * std::cbrt(luminance) - 16 : 903.3 * luminance;
}

TEST(Pyramid, HasThePublishedNumberOfFiltersEachWithItsOwnName) {
  for (const auto& [pyramid, count] : {std::pair{pyramid_2139(), 2139U}, {pyramid_6555(), 6555U}}) {
    std::set<std::string> names;
    for (const Filter& filter : filters_of(pyramid)) names.insert(name_of(filter));
    EXPECT_EQ(names.size(), count);
  }
}

TEST(MotionEnergy, EqualsTheWholeFilterAppliedPixelByPixel) {
  const Film film = noise(10);
  const MatrixF energies = energies_of(film, pyramid_6555(), 15, 1.0 / 15, {.first = 5, .count = 1});
  const auto filters = filters_of(pyramid_6555());
  for (std::size_t column = 0; column < filters.size(); column += column < 23 ? 1 : 311) {
    std::complex<double> sum;
    for (int at = 0; at < 10 * 96 * 96; ++at) {
      const auto frame = at / (96 * 96);
      const double x = at % 96 / 95.0, y = at / 96 % 96 / 95.0, frames_from_peak = frame - 4;
      const auto in_space =
          std::polar(envelope_of(filters[column], x, y), phase_of(filters[column], x, y, 0));
      if (std::abs(in_space.real()) + std::abs(in_space.imag()) <= 0.001) continue;
      const double height = std::abs(in_space) * std::exp(-std::pow(frames_from_peak / 3, 2) / 2);
      sum += std::polar(height * lightness_of(film[3 * at]),
                        phase_of(filters[column], x, y, frames_from_peak / 15));
    }
    EXPECT_NEAR(energies(0, column), std::log(std::abs(sum)), 1e-3) << name_of(filters[column]);
  }
}

TEST(MotionEnergy, ADriftingGratingExcitesItsOwnFilterMost) {
  const auto filters = filters_of(pyramid_2139());
  Random random(1, "filters");
  for (int trial = 0; trial < 16;) {
    const Index own = random.below(std::ssize(filters));
    const Filter& filter = filters[own];
    if (filter.cycles_per_image == 0) continue;
    ++trial;
    const Film film = film_of(12, [&](double x, double y, Index frame) {
      return 128 + 100 * envelope_of(filter, x, y) * std::cos(phase_of(filter, x, y, frame / 15.0));
    });
    // Large filters answer to the mean lightness too, so the measure is the gain over a blank screen.
    const Film blank = film_of(12, [](double, double, Index) { return 128; });
    const auto amplitudes = [&](const Film& shown) -> VectorF {
      return energies_of(shown, pyramid_2139(), 15, 1.0 / 15, {.first = 6, .count = 1}).row(0).array().exp();
    };
    Index best = 0;
    (amplitudes(film) - amplitudes(blank)).maxCoeff(&best);
    EXPECT_EQ(name_of(filters[best]), name_of(filter));
  }
}

TEST(MotionEnergy, ASampleIsTheMeanOfItsFramesByTimeShownWhereverTheFilmIsCut) {
  const Film film = noise(150);
  const Pyramid pyramid{{6, 1, 4}};
  const MatrixF frames = energies_of(film, pyramid, 25, 1.0 / 25, {.first = 0, .count = 150});
  const MatrixF samples = energies_of(film, pyramid, 25, 0.1, {.first = 47, .count = 13});
  for (Index row = 1; row < 13; row += 2) {
    const Index first = (47 + row) * 5 / 2;
    EXPECT_TRUE(samples.row(row).isApprox(
        (frames.row(first) + frames.row(first + 1) + frames.row(first + 2) / 2) / 2.5));
  }
}

TEST(Timing, ARoundedTrLosesNoSample) {
  EXPECT_EQ((Timing{71, 15, 0.06667}.whole_samples()), 71);
  EXPECT_EQ((Timing{71, 15, 2}.whole_samples()), 2);
  EXPECT_EQ((Timing{71, 15, 2}.samples_begun()), 3);
  EXPECT_EQ((Timing{60, 15, 2}.samples_begun()), 2);
}

}  // namespace
}  // namespace semcortex::motion
