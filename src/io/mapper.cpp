#include "semcortex/io/mapper.hpp"

#include <set>

#include "io/arrays.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {

Mapper::Mapper(const Path& path, Index voxels) : file_(Hdf5File::open(path)), voxels_(voxels) {
  for (const std::string& name : file_.all_datasets())
    check_readable_whole(file_.shape(name), path.string() + ":" + name);
}

std::vector<Index> Mapper::heaviest_voxels(const std::string& matrix) const {
  const auto shape = file_.read<Index>(matrix + "_shape");
  if (shape.size() != 2 || shape[1] != voxels_)
    throw InputError("{}: {} is {}, but the encoding has {} voxels\nIs it another subject's mapper?",
                     file_.path().string(), matrix, describe_shape(shape), voxels_);
  const auto weights = file_.read<double>(matrix + "_data");
  const auto columns = file_.read<Index>(matrix + "_indices");
  const auto starts = file_.read<Index>(matrix + "_indptr");
  if (starts.empty() || std::ssize(starts) - 1 != shape[0] || !std::ranges::is_sorted(starts) ||
      starts.front() != 0 || starts.back() != std::ssize(weights) || columns.size() != weights.size() ||
      std::ranges::any_of(columns, [&](Index column) { return column < 0 || column >= voxels_; }))
    throw InputError("{}: {} is not a sound matrix of compressed rows", file_.path().string(), matrix);
  std::vector<Index> voxels(shape[0], brain::no_voxel);
  for (Index site = 0; site < shape[0]; ++site) {
    const auto end = weights.begin() + starts[site + 1];
    const auto heaviest = std::max_element(weights.begin() + starts[site], end);
    if (heaviest != end && *heaviest > 0) voxels[site] = columns[heaviest - weights.begin()];
  }
  return voxels;
}

Mapper::FlatMap Mapper::flat_map() const {
  const MatrixF cells = file_.read_matrix<float>("flatmap_mask");
  FlatMap map{brain::mask_of({.shape = {cells.cols(), cells.rows(), 1}}, values_of(cells)),
              heaviest_voxels("voxel_to_flatmap")};
  if (map.pixels.size() != std::ssize(map.voxel_of_pixel))
    throw InputError("{}: flatmap_mask has {} pixels, but voxel_to_flatmap has {}", file_.path().string(),
                     map.pixels.size(), map.voxel_of_pixel.size());
  return map;
}

std::vector<Index> Mapper::voxels_under(const std::string& name, const FlatMap& map) const {
  const auto cells = file_.read<float>(name);
  const Shape shape = file_.shape(name);
  if (shape == Shape{voxels_}) return brain::mask_of({.shape = {voxels_, 1, 1}}, cells).offsets;
  if (shape != Shape{map.pixels.grid.shape[1], map.pixels.grid.shape[0]})
    throw InputError("{}: {} is {}, which fits neither the voxels nor the flat map", file_.path().string(),
                     name, describe_shape(shape));
  std::set<Index> voxels;
  for (Index pixel = 0; pixel < map.pixels.size(); ++pixel)
    if (cells[map.pixels.offsets[pixel]] > 0) voxels.insert(map.voxel_of_pixel[pixel]);
  voxels.erase(brain::no_voxel);
  return {voxels.begin(), voxels.end()};
}

std::map<std::string, std::vector<Index>> Mapper::regions() const {
  constexpr std::string_view prefix = "roi_mask_";
  const FlatMap map = flat_map();
  std::map<std::string, std::vector<Index>> found;
  for (const std::string& name : file_.children("/"))
    if (name.starts_with(prefix)) found[name.substr(prefix.size())] = voxels_under(name, map);
  return found;
}

}  // namespace semcortex::io
