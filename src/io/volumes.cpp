#include "semcortex/io/volumes.hpp"

#include "semcortex/core/error.hpp"
#include "semcortex/io/gifti.hpp"

namespace semcortex::io {
namespace {

bool holds_vertices(const Path& path) { return extension_of(path) == ".gii"; }

NiftiHeader header_of_surface(const Path& path, Index maps, Index vertices) {
  NiftiHeader header;
  header.grid.shape = {vertices, 1, 1};
  header.volumes = maps;
  header.files = {path};
  return header;
}

}  // namespace

NiftiHeader read_volume_header(const Path& path) {
  if (!holds_vertices(path)) return read_nifti_header(path);
  const GiftiHeader header = read_gifti_header(path);
  return header_of_surface(path, header.maps, header.vertices);
}

VolumeReader::VolumeReader(const Path& path) {
  if (holds_vertices(path)) {
    maps_ = read_gifti_values(path);
    surface_ = header_of_surface(path, maps_.rows(), maps_.cols());
  } else {
    image_.emplace(path);
  }
}

void VolumeReader::read(Index volume, std::span<const Index> offsets, std::span<float> out) {
  if (image_) return image_->read(volume, offsets, out);
  ensure(volume >= 0 && volume < maps_.rows() && offsets.size() == out.size(), "a map of the file");
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = maps_(volume, offsets[i]);
}

void VolumeReader::verify() {
  if (image_) image_->verify();
}

Volume read_only_volume(const Path& path, std::string_view role) {
  VolumeReader reader(path);
  const NiftiHeader& header = reader.header();
  if (header.volumes != 1)
    throw InputError("{}: has {} volumes, but {} has one", path.string(), header.volumes, role);
  Volume volume{header.grid, std::vector<float>(header.grid.voxel_count())};
  reader.read(0, sequence(header.grid.voxel_count()), volume.values);
  reader.verify();
  return volume;
}

}  // namespace semcortex::io
