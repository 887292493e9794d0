#include "mapping/chart_sources.hpp"
#include "semcortex/io/mapper.hpp"

namespace semcortex::mapping {
namespace {

/// For each pixel of the chart, its place in the file's arrays. Those are width x height, from the bottom up.
MatrixOf<Index> cells_of_pixels(const Shape& shape) {
  const double fit = std::min(1200.0 / static_cast<double>(shape[0]), 700.0 / static_cast<double>(shape[1]));
  const double scale = fit > 1 ? std::floor(fit) : fit;
  const auto pixels = [&](Index cells) { return std::lround(std::ceil(static_cast<double>(cells) * scale)); };
  const auto cell = [&](Index pixel, Index cells) {
    return std::min(static_cast<Index>((static_cast<double>(pixel) + 0.5) / scale), cells - 1);
  };
  MatrixOf<Index> cells(pixels(shape[1]), pixels(shape[0]));
  Eigen::RowVectorX<Index> starts(cells.cols());
  for (Index column = 0; column < cells.cols(); ++column) starts[column] = cell(column, shape[0]) * shape[1];
  for (Index row = 0; row < cells.rows(); ++row)
    cells.row(row) = starts.array() + (shape[1] - 1 - cell(row, shape[1]));
  return cells;
}

/// Those whose curvature is below the map's mean.
std::vector<bool> sulcal_cells(const io::Hdf5File& file, const brain::Mask& cells) {
  std::vector<bool> deep(cells.grid.voxel_count());
  if (!file.has("flatmap_curvature") || file.shape("flatmap_curvature") != file.shape("flatmap_mask"))
    return deep;
  const std::vector<float> curvature = file.read<float>("flatmap_curvature");
  double sum = 0;
  for (const Index cell : cells.offsets) sum += std::isfinite(curvature[cell]) ? curvature[cell] : 0;
  for (const Index cell : cells.offsets)
    deep[cell] = curvature[cell] < sum / static_cast<double>(cells.size());
  return deep;
}

/// The left hemisphere's voxels are those of the first half of fsaverage's vertices.
void note_sides(brain::Chart& chart, const std::vector<Index>& voxel_of_vertex, Index voxels) {
  std::vector<Index> sides(voxels, -1);
  for (Index vertex = 0; vertex < std::ssize(voxel_of_vertex); ++vertex)
    if (voxel_of_vertex[vertex] != brain::no_voxel)
      sides[voxel_of_vertex[vertex]] = 2 * vertex / std::ssize(voxel_of_vertex);
  Eigen::Array2d sums = Eigen::Array2d::Zero();
  Eigen::Array2d counts = Eigen::Array2d::Zero();
  for (const auto& row : chart.voxels.rowwise())
    for (Index column = 0; column < row.size(); ++column)
      if (row[column] >= 0 && sides[row[column]] >= 0) {
        sums[sides[row[column]]] += static_cast<double>(column);
        ++counts[sides[row[column]]];
      }
  const Eigen::Array2d middles = sums / counts;
  if (std::abs(middles[0] - middles[1]) > static_cast<double>(chart.voxels.cols()) / 5)
    chart.notes = {{"Left", middles[0], 0}, {"Right", middles[1], 0}};
}

void add_mapper_regions(brain::Chart& chart, const io::Hdf5File& file, const MatrixOf<Index>& cells,
                        Index voxels) {
  constexpr std::string_view prefix = "roi_mask_";
  for (const std::string& name : file.children("/")) {
    if (!name.starts_with(prefix)) continue;
    const std::vector<float> inside = file.read<float>(name);
    if (file.shape(name) == Shape{voxels})
      chart.add_region(name.substr(prefix.size()), brain::mask_of({.shape = {voxels, 1, 1}}, inside).offsets);
    if (file.shape(name) != file.shape("flatmap_mask")) continue;
    auto& region = chart.regions.emplace_back(brain::Chart::Region{name.substr(prefix.size()), {}});
    for (std::int32_t pixel = 0; pixel < cells.size(); ++pixel)
      if (inside[cells.data()[pixel]] > 0) region.pixels.push_back(pixel);
  }
}

}  // namespace

brain::Chart chart_of_mapper(const io::Path& path, Index voxels) {
  const io::Mapper mapper(path, voxels);
  const io::Mapper::FlatMap map = mapper.flat_map();
  const io::Hdf5File file = io::Hdf5File::open(path);
  const Shape shape{map.pixels.grid.shape[1], map.pixels.grid.shape[0]};
  if (map.pixels.size() == 0) throw InputError("{}: flatmap_mask is empty", path.string());
  const MatrixOf<Index> cells = cells_of_pixels(shape);
  const std::vector<Index> numbers = brain::voxel_numbers(map.pixels);
  const std::vector<bool> deep = sulcal_cells(file, map.pixels);
  brain::Chart chart = brain::Chart::blank(brain::Chart::Kind::flat_map, cells.rows(), cells.cols());
  for (Index pixel = 0; pixel < cells.size(); ++pixel) {
    const Index cell = cells.data()[pixel];
    if (numbers[cell] == brain::no_voxel) continue;
    chart.voxels.data()[pixel] = static_cast<std::int32_t>(map.voxel_of_pixel[numbers[cell]]);
    if (deep[cell]) chart.shade.data()[pixel] = brain::Chart::sulcus;
  }
  if (file.has("voxel_to_fsaverage_shape")) note_sides(chart, mapper.voxels_of_fsaverage(), voxels);
  add_mapper_regions(chart, file, cells, voxels);
  return chart;
}

}  // namespace semcortex::mapping
