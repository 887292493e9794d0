#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "semcortex/drawing/labels.hpp"
#include "semcortex/drawing/plot.hpp"

namespace semcortex::drawing {
namespace {

using testing::ElementsAre;

std::vector<std::string> tick_labels(const std::vector<Tick>& ticks) {
  std::vector<std::string> labels;
  for (const Tick& tick : ticks) labels.push_back(tick.label);
  return labels;
}

/// CIE L* of an sRGB colour.
double cie_lightness(Pixel colour) {
  const auto linear = [&](int i) {
    const double level = colour[i] / 255.0;
    return level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
  };
  const double luminance = 0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2);
  return luminance > 0.008856 ? 116 * std::cbrt(luminance) - 16 : 903.3 * luminance;
}

TEST(Ticks, AreRoundAndWrittenWithTheDigitsThatTheyNeed) {
  EXPECT_THAT(tick_labels(linear_ticks({-0.23, 0.61}, 5)), ElementsAre("−0.2", "0.0", "0.2", "0.4", "0.6"));
  EXPECT_THAT(tick_labels(linear_ticks({0, 4.2e7}, 3)), ElementsAre("0", "2×10⁷", "4×10⁷"));
  EXPECT_THAT(tick_labels(log_ticks({0.5, 2e5}, 3)), ElementsAre("10⁰", "10²", "10⁴"));
}

TEST(Ticks, LieWithinAnyRangeAndDiffer) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (int trial = 0; trial < 500; ++trial) {
    const double scale = std::pow(10, 12 * unit(random));
    const double low = scale * unit(random);
    const Range range{low, low + scale * std::pow(10, 2 * unit(random))};
    const std::vector<Tick> ticks = linear_ticks(range, 6);
    ASSERT_THAT(ticks.size(), testing::AllOf(testing::Ge(2), testing::Le(7)));
    EXPECT_GE(ticks.front().value, range.padded(1e-6).low);
    EXPECT_LE(ticks.back().value, range.padded(1e-6).high);
    for (std::size_t i = 1; i < ticks.size(); ++i) EXPECT_NE(ticks[i].label, ticks[i - 1].label);
  }
}

TEST(ColourMaps, ChangeLightnessInNearlyEqualSteps) {
  for (const ColourMap map : {viridis(), inferno(), blue_red().first(9), blue_red().last(9)}) {
    const double step =
        (cie_lightness(map.back()) - cie_lightness(map.front())) / static_cast<double>(map.size() - 1);
    for (std::size_t i = 1; i < map.size(); ++i)
      EXPECT_NEAR((cie_lightness(map[i]) - cie_lightness(map[i - 1])) / step, 1, 0.5);
  }
}

TEST(ColourScale, ClampsAndMarksMissingValues) {
  const std::array<Pixel, 2> stops{black, {200, 100, 0}};
  const ColourScale scale{stops, {2, 4}};
  EXPECT_EQ(scale(3), (Pixel{100, 50, 0}));
  EXPECT_EQ(scale(-7), black);
  EXPECT_EQ(scale(HUGE_VAL), stops[1]);
  EXPECT_EQ(scale(std::nan("")), scale.missing);
}

TEST(Histogram, CountsBothEndsAndNothingBeyond) {
  const std::vector<double> values{0, 0.9, 1, 3, 3.1, -0.1, std::nan("")};
  EXPECT_THAT(histogram_of(values, {0, 3}, 3).counts, ElementsAre(2, 1, 1));
}

TEST(Markup, KeepsAnyBytesAsText) {
  EXPECT_EQ(escaped("<a b=\"é\">&'"), "&#60;a b=&#34;é&#34;&#62;&#38;&#39;");
  EXPECT_EQ(escaped("a\x01\xff"
                    "z"),
            "a\uFFFD\uFFFDz");
  EXPECT_EQ(shortened("éééééééé", 10, 30), "ééé…");
  EXPECT_EQ(fixed(-0.0004, 3), "0.000");
}

TEST(Svg, LeavesOutWhatIsNotFinite) {
  Svg svg;
  svg.circle({std::nan(""), 1}, 2, {});
  svg.rect({0, 0, HUGE_VAL, 1}, {});
  svg.path(std::array<Point, 4>{{{1, 2}, {std::nan(""), 0}, {3.5, -4.25}, {5, 6}}}, {});
  EXPECT_THAT(svg.document(), testing::HasSubstr("fill=\"#fff\"/><path d=\"M1 2M3.5 -4.25L5 6\""));
}

TEST(Labels, MoveAsideAndThenGiveWay) {
  // One to each side and one above and below are all that fit around a point.
  const std::vector<Label> labels(20, {{100, 100}, "category", 10});
  Svg svg;
  EXPECT_THAT(draw_labels(svg, labels, {0, 0, 200, 200}), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(draw_labels(svg, labels, {105, 90, 200, 20}), ElementsAre(0));
}

}  // namespace
}  // namespace semcortex::drawing
