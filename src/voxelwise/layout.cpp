#include "semcortex/voxelwise/layout.hpp"

#include <array>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/inputs/masks.hpp"
#include "semcortex/io/gifti.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/io/nifti.hpp"

namespace semcortex::voxelwise {
namespace {

using Kind = Layout::Kind;
constexpr std::array kind_names{"matrix", "volume", "surface"};

const char* name_of_kind(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

Kind kind_of_file(const io::Path& path) {
  const std::string extension = io::extension_of(path);
  if (extension == ".gii") return Kind::surface;
  return extension == ".nii" || extension == ".hdr" || extension == ".img" ? Kind::volume : Kind::matrix;
}

brain::Mask whole(const brain::Grid& grid) { return {grid, sequence(grid.voxel_count())}; }
brain::Grid line_of(Index points) { return {{points, 1, 1}}; }

/// A run that is read in whole rows of floats, first to last.
class RunByRows : public io::Array {
 public:
  RunByRows(io::Path path, Index samples, std::vector<Index> offsets)
      : path_(std::move(path)), samples_(samples), offsets_(std::move(offsets)) {}

  using Array::read;
  [[nodiscard]] Shape shape() const override { return {samples_, std::ssize(offsets_)}; }
  void read(const io::Slab& /*slab*/, std::span<double> /*out*/) const override {
    ensure(false, "a run to be read as floats");
  }

 protected:
  io::Path path_;
  Index samples_;
  std::vector<Index> offsets_;
};

class VolumeRun final : public RunByRows {
 public:
  using RunByRows::read;
  using RunByRows::RunByRows;
  [[nodiscard]] Shape chunk_shape() const override { return {1, std::ssize(offsets_)}; }

  // The file stays open between slabs, or each would inflate it from the start.
  void read(const io::Slab& slab, std::span<float> out) const override {
    if (!reader_) reader_ = std::make_unique<io::NiftiReader>(path_);
    const auto offsets = std::span(offsets_).subspan(slab.start[1], slab.count[1]);
    for (Index row = 0; row < slab.count[0]; ++row)
      reader_->read(slab.start[0] + row, offsets, out.subspan(row * slab.count[1], slab.count[1]));
    if (slab.start[0] + slab.count[0] < samples_) return;
    reader_->verify();
    reader_.reset();
  }

 private:
  mutable std::unique_ptr<io::NiftiReader> reader_;
};

class SurfaceRun final : public RunByRows {
 public:
  using RunByRows::read;
  using RunByRows::RunByRows;
  [[nodiscard]] Shape chunk_shape() const override { return shape(); }

  void read(const io::Slab& slab, std::span<float> out) const override {
    MapOf<float>(out.data(), slab.count[0], slab.count[1]) = io::read_gifti_values(path_)(
        Eigen::seqN(slab.start[0], slab.count[0]), std::span(offsets_).subspan(slab.start[1], slab.count[1]));
  }
};

Recording open_volume_run(const io::Path& path, const Layout& layout) {
  const io::NiftiHeader header = io::read_nifti_header(path);
  std::vector<Index> offsets =
      in_context(path.string(), [&] { return brain::offsets_on(layout.mask, header.grid); });
  return {std::make_unique<VolumeRun>(path, header.volumes, std::move(offsets)), header.tr_seconds,
          header.files};
}

Recording open_surface_run(const io::Path& path, const Layout& layout) {
  const io::GiftiHeader header = io::read_gifti_header(path);
  if (header.vertices != layout.mask.grid.voxel_count())
    throw InputError("{} has {} vertices, but the mask or the first run has {}", path.string(),
                     header.vertices, layout.mask.grid.voxel_count());
  if (!header.structure.empty() && !layout.structure.empty() && header.structure != layout.structure)
    throw InputError("{} is {}, but the first run is {}\n  Use one table for each hemisphere.", path.string(),
                     header.structure, layout.structure);
  return {std::make_unique<SurfaceRun>(path, header.maps, layout.mask.offsets), {}, {path}};
}

Recording open_matrix_run(const io::Path& path, const Layout& layout) {
  const io::MatrixSource source = io::MatrixSource::parse(path.string());
  std::unique_ptr<io::Array> series = io::open_array(source);
  const Shape shape = series->shape();
  if (shape.size() != 2 || shape[1] != layout.voxels())
    throw InputError("{} is {}, but a run must be time x {} voxels", source.describe(), describe_shape(shape),
                     layout.voxels());
  constexpr Index most_samples = 1'000'000;
  if (shape[0] > most_samples)
    throw InputError("{}: has {} samples, which is over the limit of {} for a run", source.describe(),
                     shape[0], most_samples);
  return {std::move(series), {}, {source.file}};
}

}  // namespace

std::string Layout::map_extension() const { return kind == Kind::volume ? ".nii.gz" : ".func.gii"; }

void Layout::write_maps(const io::Path& path, ConstMatrixRefF maps) const {
  MatrixF filled = MatrixF::Constant(maps.rows(), mask.grid.voxel_count(), not_a_number_f);
  filled(Eigen::all, mask.offsets) = maps;
  if (kind == Kind::volume) return io::write_nifti(path, mask.grid, values_of(filled));
  io::write_gifti_values(path, filled, structure);
}

void Layout::write_map(const job::Result& result, const std::string& name, const VectorF& values) const {
  if (kind != Kind::matrix) write_maps(result.file(name + map_extension()), values.transpose());
}

void Layout::store(io::Hdf5File& file) const {
  file.write("layout/shape", std::vector(mask.grid.shape.begin(), mask.grid.shape.end()));
  file.write("layout/offsets", mask.offsets);
  file.write("layout/affine", Matrix(mask.grid.affine));
  file.set_attribute("layout", "kind", name_of_kind(kind));
  file.set_attribute("layout", "space_code", mask.grid.space_code);
  if (!structure.empty()) file.set_attribute("layout", "structure", structure);
  if (kind == Kind::volume) file.write("voxels", brain::indices_of(mask));
}

Layout Layout::stored_in(const io::Hdf5File& file) {
  const std::vector<Index> shape = file.read<Index>("layout/shape");
  const std::string name = file.text_attribute("layout", "kind").value_or("matrix");
  const brain::Grid grid{{shape.at(0), shape.at(1), shape.at(2)},
                         file.read_matrix("layout/affine"),
                         static_cast<int>(file.number_attribute("layout", "space_code").value_or(2))};
  return {static_cast<Kind>(std::find(kind_names.begin(), kind_names.end(), name) - kind_names.begin()),
          {grid, file.read<Index>("layout/offsets")},
          file.text_attribute("layout", "structure").value_or("")};
}

Layout matrix_layout(Index voxels) {
  constexpr Index most_voxels = 100'000'000;
  if (voxels > most_voxels)
    throw InputError("has {} voxels, which is over the limit of {}", voxels, most_voxels);
  return {Kind::matrix, whole(line_of(voxels))};
}

Layout layout_of_runs(const io::Path& first_run, const std::optional<io::Path>& mask) {
  const Kind kind = kind_of_file(first_run);
  if (mask && kind_of_file(*mask) != kind)
    throw InputError("the mask {} is a {}, but {} is a {}", mask->string(), name_of_kind(kind_of_file(*mask)),
                     first_run.string(), name_of_kind(kind));
  if (kind == Kind::volume)
    return {kind, mask ? inputs::read_mask(*mask) : whole(io::read_nifti_header(first_run).grid)};
  if (kind == Kind::surface) {
    const io::GiftiHeader header = io::read_gifti_header(first_run);
    return {kind, mask ? inputs::read_mask(*mask) : whole(line_of(header.vertices)), header.structure};
  }
  if (mask) throw InputError("--mask applies to NIfTI and GIFTI runs, and {} is neither", first_run.string());
  const Shape shape = io::open_array(io::MatrixSource::parse(first_run.string()))->shape();
  return in_context(first_run.string(), [&] { return matrix_layout(shape.empty() ? 1 : shape.back()); });
}

Recording open_recording(const io::Path& path, const Layout& layout) {
  const Kind kind = kind_of_file(path);
  if (kind != layout.kind)
    throw InputError("{} is a {}, but the first run is a {}", path.string(), name_of_kind(kind),
                     name_of_kind(layout.kind));
  if (kind == Kind::volume) return open_volume_run(path, layout);
  return kind == Kind::surface ? open_surface_run(path, layout) : open_matrix_run(path, layout);
}

}  // namespace semcortex::voxelwise
