// A subject's volumes as voxels x (runs x conditions).
#include <algorithm>
#include <optional>

#include "semcortex/core/error.hpp"
#include "semcortex/inputs/study.hpp"
#include "semcortex/io/nifti.hpp"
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
  std::optional<io::NiftiReader> reader;
  std::vector<Index> offsets;
  VectorF values(mask.size());
  for (std::size_t number = 0; number < subject.volumes.size(); ++number) {
    const Volume& volume = subject.volumes[number];
    if (!reader || volume.file != subject.volumes[number - 1].file) {
      if (reader) reader->verify();
      const brain::Grid& grid = reader.emplace(volume.file).header().grid;
      offsets = in_context(volume.file.string(), [&] { return brain::offsets_on(mask, grid); });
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

/// Voxels x columns, from columns x voxels, a strip at a time so that both sides stay in the cache.
MatrixF voxel_major(const MatrixF& sums) {
  constexpr Index strip = 16;
  MatrixF turned(sums.cols(), sums.rows());
  for (Index first = 0; first < sums.cols(); first += strip) {
    const Index count = std::min(strip, sums.cols() - first);
    for (Index row = 0; row < sums.rows(); ++row)
      turned.col(row).segment(first, count) = sums.row(row).segment(first, count);
  }
  return turned;
}

MatrixF read_averages(const Subject& subject, const brain::Mask& mask, const VolumeColumns& columns,
                      bool keep_constant) {
  MatrixF sums = MatrixF::Zero(columns.counts.size(), mask.size());
  VectorF first;
  VectorF change =
      VectorF::Zero(mask.size());  // Zero for a constant voxel, and not finite if any value is not.
  for_each_volume(subject, mask, [&](std::size_t number, const VectorF& values) {
    if (number == 0) first = values;
    change += (values - first).cwiseAbs();
    sums.row(columns.of_volume[number]) += values;
  });
  for (Index row = 0; row < sums.rows(); ++row)
    if (columns.counts[row] != 1) sums.row(row) /= columns.counts[row];
  MatrixF responses = voxel_major(sums);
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
