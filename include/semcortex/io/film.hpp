#pragma once

#include <memory>
#include <optional>

#include "semcortex/io/matrix_source.hpp"
#include "semcortex/motion/frames.hpp"

namespace semcortex::io {

/// The most that reading holds of an array at once, unless one picture is larger.
inline constexpr Index frame_buffer_bytes = Index{256} << 20;

struct FilmSettings {
  std::optional<double> frames_per_second;  ///< Needed for an array; overrides a video's own.
  std::optional<double> white;              ///< The level of white in an array. Without it, 255 or 1 by type.
  motion::Fit fit = motion::Fit::stretch;
};

/// Frames at a steady rate, of the size that the motion filters see.
class Film {
 public:
  virtual ~Film() = default;

  [[nodiscard]] virtual Index frames() const = 0;
  [[nodiscard]] virtual double frames_per_second() const = 0;

  /// The fewest frames that are worth reading on their own: all of them, if the file cannot be sought in.
  [[nodiscard]] virtual Index frames_per_share() const = 0;

  /// Streams these frames. The source must not outlive the film.
  [[nodiscard]] virtual motion::FrameSource read(Block frames) const = 0;
};

/// Frames x rows x columns (x grey, RGB or RGBA) in .npy, HDF5 or MATLAB, or else a video that FFmpeg reads.
std::unique_ptr<Film> open_film(const MatrixSource& source, const FilmSettings& settings);

}  // namespace semcortex::io
