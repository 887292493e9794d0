// A subject's volumes as voxels x (runs x conditions).
#include <algorithm>
#include <optional>

#include "semcortex/core/error.hpp"
#include "semcortex/inputs/study.hpp"
#include "semcortex/io/volumes.hpp"
#include "semcortex/rsa/normalise.hpp"

namespace semcortex::inputs {
namespace {

/// Which column each volume is averaged into.
struct VolumeColumns {
  std::vector<Index> of_volume;
  VectorF counts;
};

VolumeColumns columns_for(const Subject& subject, const std::vector<std::string>& conditions,
                          bool keep_runs) {
  const Index count = std::ssize(conditions);
  VolumeColumns columns{{}, VectorF::Zero(keep_runs ? count * std::ssize(subject.runs) : count)};
  for (const Volume& volume : subject.volumes) {
    const Index condition = std::ranges::find(conditions, volume.condition) - conditions.begin();
    ensure(condition < count, "the study's conditions to have been selected");
    ++columns.counts[columns.of_volume.emplace_back((keep_runs ? volume.run * count : 0) + condition)];
  }
  return columns;
}

template <class Take>
void for_each_volume(const Subject& subject, const brain::Mask& mask, Take take) {
  std::optional<io::VolumeReader> reader;
  std::optional<brain::Grid> grid;
  std::vector<Index> offsets;
  VectorF values(mask.size());
  for (Index number = 0; number < std::ssize(subject.volumes); ++number) {
    const Volume& volume = subject.volumes[number];
    if (!reader || volume.file != subject.volumes[number - 1].file) {
      if (reader) reader->verify();
      if (grid != reader.emplace(volume.file).header().grid) {
        grid = reader->header().grid;
        offsets = in_context(volume.file.string(), [&] { return brain::offsets_on(mask, *grid); });
      }
    }
    reader->read(volume.index, offsets, values_of(values));
    if (!(values.array().abs() > 0).any()) {
      const std::string& run = subject.runs[volume.run];
      throw InputError("{}: volume {} is all zero or NaN within the mask\nIt is subject {}{}, condition {}.",
                       volume.file.string(), volume.index, subject.name, run.empty() ? "" : ", run " + run,
                       volume.condition);
    }
    take(number, values);
  }
  if (reader) reader->verify();
}

/// Sums volumes into the columns of a matrix. Those of several columns are gathered first, each in a row of
/// its own, so that a voxel's row of the matrix is visited once for all of them.
class ColumnSums {
 public:
  ColumnSums(Index voxels, Index columns)
      : sums_(MatrixF::Zero(voxels, columns)), waiting_(std::min<Index>(128, columns), voxels) {}

  void add(const VectorF& volume, Index column, float divisor) {
    if (const auto found = std::ranges::find(columns_, column); found != columns_.end()) {
      waiting_.row(found - columns_.begin()) += volume / divisor;
      return;
    }
    if (std::ssize(columns_) == waiting_.rows()) settle();
    waiting_.row(std::ssize(columns_)) = volume / divisor;
    columns_.push_back(column);
  }

  MatrixF take() {
    settle();
    return std::move(sums_);
  }

 private:
  void settle() {
    constexpr Index strip = 16;
    for (Index first = 0; first < sums_.rows(); first += strip) {
      const Index count = std::min(strip, sums_.rows() - first);
      for (Index row = 0; row < std::ssize(columns_); ++row)
        sums_.col(columns_[row]).segment(first, count) += waiting_.row(row).segment(first, count);
    }
    columns_.clear();
  }

  MatrixF sums_;
  MatrixF waiting_;
  std::vector<Index> columns_;
};

MatrixF read_averages(const Subject& subject, const brain::Mask& mask, const VolumeColumns& columns,
                      bool keep_constant) {
  ColumnSums sums(mask.size(), columns.counts.size());
  VectorF first;
  VectorF change = VectorF::Zero(mask.size());  // Zero for a constant voxel; not finite if any value is not.
  for_each_volume(subject, mask, [&](Index number, const VectorF& values) {
    if (number == 0) first = values;
    change += (values - first).cwiseAbs();
    sums.add(values, columns.of_volume[number], columns.counts[columns.of_volume[number]]);
  });
  MatrixF responses = sums.take();
  for (Index voxel = 0; voxel < mask.size(); ++voxel)
    if ((change[voxel] == 0 && !keep_constant) || !std::isfinite(change[voxel]))
      responses.row(voxel).setConstant(not_a_number_f);
  return responses;
}

}  // namespace

MatrixF read_patterns(const Subject& subject, const std::vector<std::string>& conditions,
                      const brain::Mask& mask, PatternOptions options) {
  const VolumeColumns columns = columns_for(subject, conditions, options.keep_runs);
  if (!options.zscore_volumes) return read_averages(subject, mask, columns, options.keep_constant);
  // Which voxels are usable is known only after the last volume, so all are held before any is standardised.
  const Index count = std::ssize(subject.volumes);
  MatrixF volumes =
      read_averages(subject, mask, {sequence(count), VectorF::Ones(count)}, options.keep_constant);
  rsa::zscore_volumes(volumes);
  MatrixF responses = MatrixF::Zero(mask.size(), columns.counts.size());
  for (Index voxel = 0; voxel < mask.size(); ++voxel) {
    for (Index volume = 0; volume < count; ++volume)
      responses(voxel, columns.of_volume[volume]) += volumes(voxel, volume);
    responses.row(voxel).array() /= columns.counts.transpose().array();
  }
  return responses;
}

}  // namespace semcortex::inputs
