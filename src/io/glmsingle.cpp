#include <algorithm>

#include "io/arrays.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/estimates.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/io/volumes.hpp"

namespace semcortex::io {
namespace {

/// In the order of data(mask) in MATLAB, and of data[mask] in NumPy.
StoredPatterns betas_of_mask(const std::shared_ptr<const Array>& betas, const Path& file, const Path& image) {
  const Volume volume = read_only_volume(image, "the mask of a list of voxels");
  std::vector<Index> offsets = brain::mask_of(volume.grid, volume.values).offsets;
  if (std::ssize(offsets) != betas->shape().back())
    throw InputError("{} lists {} voxels, but {} has {}\n--grid must be the mask that chose them.",
                     file.string(), betas->shape().back(), image.string(), offsets.size());
  const bool matlab = format_of(file) == MatrixFormat::matlab;
  if (!matlab) std::ranges::sort(offsets, {}, [&](Index offset) { return volume.grid.ijk_of(offset); });
  StoredPatterns patterns = scattered_patterns(betas, volume.grid, offsets);
  patterns.assumption =
      fmt::format("the betas are a list of voxels, taken to be in the order of {}",
                  matlab ? "MATLAB's data(mask)" : "NumPy's data[mask] and nilearn's apply_mask");
  return patterns;
}

}  // namespace

StoredPatterns open_glmsingle(const Path& file, const Path& image) {
  const MatrixFormat format = format_of(file);
  if (format == MatrixFormat::npy || format == MatrixFormat::text)
    throw InputError(
        "{}: is neither HDF5 nor a MATLAB file\n"
        "GLMsingle writes pickled Python objects by default. Run it with wanthdf5 = 1.",
        file.string());
  const MatrixSource source{file, format == MatrixFormat::matlab ? "modelmd" : "betasmd", std::nullopt};
  std::unique_ptr<Array> stored = open_array(source);
  const Shape shape = stored->shape();
  const std::shared_ptr<const Array> betas = with_axes_reversed(std::move(stored));
  const brain::Grid grid = read_nifti_header(image).grid;
  const Shape space(grid.shape.begin(), grid.shape.end());
  if (shape.size() == 4 && std::equal(space.begin(), space.end(), shape.begin()))
    return {grid, shape[3], [betas, voxels = grid.voxel_count()](Block trials) {
              MatrixF volumes(trials.count, voxels);
              betas->read(Slab::rows(betas->shape(), trials.first, trials.count), values_of(volumes));
              return volumes;
            }};
  if (shape.size() >= 2 && element_count(shape) == shape.front() * shape.back())
    return betas_of_mask(betas, file, image);
  throw InputError(
      "{}: is {}, where {} x trials is needed\n--grid must be an image with the shape of the data that were "
      "fitted.",
      source.describe(), describe_shape(shape), describe_shape(space));
}

}  // namespace semcortex::io
