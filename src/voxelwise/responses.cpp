#include "semcortex/voxelwise/responses.hpp"

namespace semcortex::voxelwise {
namespace {

bool is_chunked(const io::Array& series) { return !series.chunk_shape().empty(); }

/// Whole chunks, joined along the last axes first, up to about 16 MB.
Shape tile_shape(const io::Array& series) {
  constexpr Index most_values = Index{1} << 22;
  const Shape shape = series.shape();
  Shape tile = series.chunk_shape();
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis)
    tile[axis] = std::min(shape[axis], tile[axis] * std::max<Index>(1, most_values / element_count(tile)));
  return tile;
}

std::vector<io::Slab> slabs_covering(const Shape& shape, const Shape& tile) {
  std::vector<io::Slab> slabs(1);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<io::Slab> longer;
    for (const io::Slab& slab : slabs)
      for (Index start = 0; start < shape[axis]; start += tile[axis]) {
        longer.push_back(slab);
        longer.back().start.push_back(start);
        longer.back().count.push_back(std::min(tile[axis], shape[axis] - start));
      }
    slabs = std::move(longer);
  }
  return slabs;
}

}  // namespace

Responses::Responses(const Experiment& experiment, job::Job& job, const std::string& name)
    : experiment_(&experiment) {
  std::vector<Index> lengths;
  Index position = 0;
  for (const auto& series : experiment.series) {
    if (is_chunked(*series))
      for (const io::Slab& slab : slabs_covering(series->shape(), tile_shape(*series))) {
        tiles_.push_back({lengths.size(), slab, position});
        position += element_count(slab.count);
      }
    lengths.push_back(element_count(series->shape()) / experiment.voxels());
  }
  rows_ = encoding::runs_of_lengths(lengths);
  if (!tiles_.empty()) copy_chunked_series(job, name);
}

Index Responses::disk_bytes(const Experiment& experiment) {
  Index values = 0;
  for (const auto& series : experiment.series)
    values += is_chunked(*series) ? element_count(series->shape()) : 0;
  return values * Index{sizeof(float)};
}

void Responses::copy_chunked_series(job::Job& job, const std::string& name) {
  const auto copy_tile = [&](Block block, parallel::BlockRows& rows) {
    const Tile& tile = tiles_[block.index];
    experiment_->series[tile.series]->read(tile.slab, rows.values<float>("values"));
  };
  parallel::Stage stage{.name = name,
                        .unit = "values",
                        .items = tiles_.back().position + element_count(tiles_.back().slab.count),
                        .outputs = {parallel::row_per_item<float>("values")},
                        .compute = copy_tile};
  for (const Tile& tile : tiles_) stage.block_starts.push_back(tile.position);
  // The copy is read by position rather than viewed, so that a rank's memory does not grow with it.
  const io::Path file = job.run(stage).file();
  copy_offset_ = io::Hdf5File::open(file).byte_offset("values");
  copy_ = std::make_unique<io::ReadOnlyFile>(file);
}

void Responses::read_from_tile(const Tile& tile, const Block& columns, MatrixRefF out) const {
  const auto& [start, count] = tile.slab;
  const Index first = std::max(columns.first, start.back());
  const Index width = std::min(columns.end(), start.back() + count.back()) - first;
  if (width <= 0) return;
  const std::size_t time = start.size() - 2;
  const Index samples = experiment_->series[tile.series]->shape()[time];
  for (Index row = 0; row < element_count(count) / count.back(); ++row) {
    const Index repeat = time == 0 ? 0 : start[0] + row / count[time];
    const Index place = rows_[tile.series].first + repeat * samples + start[time] + row % count[time];
    const Index position = tile.position + row * count.back() + first - start.back();
    const auto bytes = std::as_writable_bytes(row_of(out, place).subspan(first - columns.first, width));
    ensure(copy_->read_at(copy_offset_ + position * Index{sizeof(float)}, bytes) == std::ssize(bytes),
           "a whole copy of the responses");
  }
}

void Responses::read_window(const Block& columns, MatrixRefF out) const {
  for (const Block& rows : rows_) {
    const io::Array& series = *experiment_->series[rows.index];
    if (is_chunked(series)) continue;
    io::Slab slab = io::Slab::whole(series.shape());
    slab.start.back() = columns.first;
    slab.count.back() = columns.count;
    series.read(slab, values_of(encoding::rows_in(out, rows)));
  }
  for (const Tile& tile : tiles_) read_from_tile(tile, columns, out);
}

VoxelResponses Responses::read(std::span<const Index> voxels) const {
  MatrixF raw(experiment_->stored_rows(), std::ssize(voxels));
  const Index reach = std::max<Index>(raw.cols(), 256);
  for (auto from = voxels.begin(); from != voxels.end();) {
    const auto to = std::lower_bound(from, voxels.end(), *from + reach);
    const Block columns{0, *from, *(to - 1) - *from + 1};
    if (to - from == raw.cols() && columns.count == raw.cols()) {
      read_window(columns, raw);
      break;
    }
    MatrixF window(raw.rows(), columns.count);
    read_window(columns, window);
    std::vector<Index> within(from, to);
    for (Index& voxel : within) voxel -= columns.first;
    raw.middleCols(from - voxels.begin(), to - from) = window(Eigen::all, within);
    from = to;
  }
  return cleaned(std::move(raw));
}

VoxelResponses Responses::cleaned(MatrixF raw) const {
  const Index samples = experiment_->samples();
  const Index test_samples = experiment_->test_samples();
  std::vector<MatrixF> repeats;
  for (const encoding::Cleaning& cleaning : experiment_->test_repeats) {
    repeats.emplace_back(raw.middleRows(samples + std::ssize(repeats) * test_samples, test_samples));
    encoding::clean(repeats.back(), cleaning);
  }
  raw.conservativeResize(samples, Eigen::NoChange);
  encoding::clean(raw, experiment_->training);
  if (repeats.empty()) return {std::move(raw), {}};
  return {std::move(raw), encoding::average_repeats(repeats, experiment_->test_runs())};
}

}  // namespace semcortex::voxelwise
