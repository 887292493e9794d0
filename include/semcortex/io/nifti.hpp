#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "semcortex/brain/grid.hpp"
#include "semcortex/io/elements.hpp"
#include "semcortex/io/input_stream.hpp"

namespace semcortex::io {

struct NiftiHeader {
  brain::Grid grid;
  Index volumes = 1;  ///< over all the axes beyond the third
  std::optional<double> tr_seconds;
  StoredType type{};
  double slope = 1;
  double intercept = 0;
  Index data_offset = 0;
  std::string description;
  std::vector<Path> files;  ///< the one file, or the .hdr and then the .img
};

/// NIfTI-1 or -2 in either byte order, gzipped or not. Refuses a header that claims more than its file holds.
NiftiHeader read_nifti_header(const Path& path);

/// Reads scaled values, NaN kept. Ask for the volumes of a gzipped file in ascending order.
class NiftiReader {
 public:
  explicit NiftiReader(const Path& path);

  [[nodiscard]] const NiftiHeader& header() const { return header_; }

  /// The voxels at `offsets` (see brain::offsets_on). T is float or double.
  template <class T>
  void read(Index volume, std::span<const Index> offsets, std::span<T> out);

  std::vector<float> read(Index volume);

  /// Call after the last read: only the end of a gzipped file shows whether it was damaged.
  void verify() { stream_->verify_rest(); }

 private:
  std::optional<InputStream> stream_;
  NiftiHeader header_;
  std::vector<std::byte> stored_;
};

/// Writes one or more whole volumes as float32 NIfTI (version 1 where it fits), gzipped if the name ends in
/// .gz.
void write_nifti(const Path& path, const brain::Grid& grid, std::span<const float> volumes,
                 std::optional<double> tr_seconds = {});

}  // namespace semcortex::io
