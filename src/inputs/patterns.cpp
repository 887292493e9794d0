// A subject's volumes as voxels x (runs x conditions).
#include <algorithm>
#include <optional>

#include "semcortex/core/error.hpp"
#include "semcortex/inputs/study.hpp"
#include "semcortex/io/volumes.hpp"
#include "semcortex/numeric/transposition.hpp"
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

void read_averages(const Subject& subject, const brain::Mask& mask, const VolumeColumns& columns,
                   bool keep_constant, MatrixRefF out) {
  MatrixF sums(columns.counts.size(), mask.size());  // A volume is then added along a row.
  std::vector<bool> begun(sums.rows());
  VectorF first;
  VectorF change = VectorF::Zero(mask.size());  // Zero for a constant voxel; not finite if any value is not.
  for_each_volume(subject, mask, [&](Index number, const VectorF& values) {
    if (number == 0) first = values;
    change += (values - first).cwiseAbs();
    const Index column = columns.of_volume[number];
    if (begun[column]) {
      sums.row(column) += values / columns.counts[column];
    } else {
      sums.row(column) = values / columns.counts[column];
    }
    begun[column] = true;
  });
  ensure(!std::ranges::contains(begun, false), "a volume for each condition");
  numeric::transpose(sums, out);
  for (Index voxel = 0; voxel < mask.size(); ++voxel)
    if ((change[voxel] == 0 && !keep_constant) || !std::isfinite(change[voxel]))
      out.row(voxel).setConstant(not_a_number_f);
}

}  // namespace

void read_patterns(const Subject& subject, const std::vector<std::string>& conditions,
                   const brain::Mask& mask, PatternOptions options, MatrixRefF out) {
  const VolumeColumns columns = columns_for(subject, conditions, options.keep_runs);
  if (!options.zscore_volumes) return read_averages(subject, mask, columns, options.keep_constant, out);
  // Which voxels are usable is known only after the last volume, so all are held before any is standardised.
  const Index count = std::ssize(subject.volumes);
  MatrixF volumes(mask.size(), count);
  read_averages(subject, mask, {sequence(count), VectorF::Ones(count)}, options.keep_constant, volumes);
  rsa::zscore_volumes(volumes);
  out.setZero();
  for (Index voxel = 0; voxel < mask.size(); ++voxel) {
    for (Index volume = 0; volume < count; ++volume)
      out(voxel, columns.of_volume[volume]) += volumes(voxel, volume);
    out.row(voxel).array() /= columns.counts.transpose().array();
  }
}

MatrixF read_patterns(const Subject& subject, const std::vector<std::string>& conditions,
                      const brain::Mask& mask, PatternOptions options) {
  MatrixF responses(mask.size(), std::ssize(conditions) * (options.keep_runs ? std::ssize(subject.runs) : 1));
  read_patterns(subject, conditions, mask, options, responses);
  return responses;
}

}  // namespace semcortex::inputs
