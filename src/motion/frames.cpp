#include "semcortex/motion/frames.hpp"

#include <cmath>
#include <cstring>
#include <numbers>

#include "motion/kernels.hpp"

namespace semcortex::motion {
namespace {

constexpr double lobes = 3;

double lanczos(double distance) {
  const double angle = std::numbers::pi * distance;
  if (std::abs(distance) >= lobes) return 0;
  return angle == 0 ? 1 : lobes * std::sin(angle) * std::sin(angle / lobes) / (angle * angle);
}

}  // namespace

Resizer::Resizer(Index height, Index width, Fit fit)
    : width_(width),
      down_(blends_for(height, fit == Fit::crop ? std::min(height, width) : height)),
      across_(blends_for(width, fit == Fit::crop ? std::min(height, width) : width)),
      blended_(frame_side * std::max(width, frame_side) * 3),
      turned_(width * frame_side * 3) {}

/// For the central `used` of `size` lines.
std::vector<Resizer::Blend> Resizer::blends_for(Index size, Index used) {
  const double step = static_cast<double>(used) / frame_side;
  const double widening = std::max(step, 1.0);
  const Index margin = (size - used) / 2;
  std::vector<Blend> blends(frame_side);
  for (Index line = 0; line < frame_side; ++line) {
    const double centre = (static_cast<double>(line) + 0.5) * step - 0.5;
    const Index first = std::max<Index>(std::lround(centre - lobes * widening + 0.5), 0);
    const Index end = std::min<Index>(std::lround(centre + lobes * widening + 0.5), used);
    std::vector<float> weights;
    for (Index source = first; source < end; ++source)
      weights.push_back(static_cast<float>(lanczos((static_cast<double>(source) - centre) / widening)));
    const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
    for (float& weight : weights) weight /= sum;
    blends[line] = {margin + first, std::move(weights)};
  }
  return blends;
}

/// Resamples down the columns and transposes, so that doing it twice resamples both ways.
void Resizer::blend_and_turn(const std::uint8_t* rows, Index width, const std::vector<Blend>& blends,
                             std::uint8_t* out) {
  std::uint8_t* blended = blended_.data();
  for (Index row = 0; row < frame_side; ++row)
    blend_rows(rows + blends[row].first * width * 3, blends[row].weights,
               std::span(blended + row * width * 3, width * 3));
  for (Index column = 0; column < width; ++column)
    for (Index row = 0; row < frame_side; ++row)
      std::memcpy(out + (column * frame_side + row) * 3, blended + (row * width + column) * 3, 3);
}

void Resizer::resize(std::span<const std::uint8_t> picture, std::span<std::uint8_t> frame) {
  blend_and_turn(picture.data(), width_, down_, turned_.data());
  blend_and_turn(turned_.data(), frame_side, across_, frame.data());
}

}  // namespace semcortex::motion
