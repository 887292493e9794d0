#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::motion {

/// The filters see frames of this many pixels a side, as sRGB bytes: row, column, colour.
inline constexpr Index frame_side = 96;
inline constexpr Index frame_bytes = frame_side * frame_side * 3;

/// Fills its argument with the next frames of a film, a whole number of them.
using FrameSource = std::function<void(std::span<std::uint8_t>)>;

/// How a picture that is not square becomes so: all of it, or its central square.
enum class Fit { stretch, crop };

/// Resamples RGB pictures of one size to frames, with a Lanczos filter of three lobes.
class Resizer {
 public:
  Resizer(Index height, Index width, Fit fit);
  void resize(std::span<const std::uint8_t> picture, std::span<std::uint8_t> frame);

 private:
  /// The lines of the picture, from `first`, that make one line of the frame.
  struct Blend {
    Index first = 0;
    std::vector<float> weights;
  };

  static std::vector<Blend> blends_for(Index size, Index used);
  void blend_and_turn(const std::uint8_t* rows, Index width, const std::vector<Blend>& blends,
                      std::uint8_t* out);

  Index width_;
  std::vector<Blend> down_;
  std::vector<Blend> across_;
  std::vector<std::uint8_t> blended_;
  std::vector<std::uint8_t> turned_;
};

}  // namespace semcortex::motion
