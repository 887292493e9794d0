#include <algorithm>
#include <cmath>
#include <set>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/estimates.hpp"
#include "semcortex/io/matlab.hpp"

namespace semcortex::io {
namespace {

struct CosmoDataset {
  MatlabValue samples, sa, fa, a;
};

bool has_field(const MatlabValue& value, const char* name) {
  return std::ranges::contains(value.fields(), name);
}

CosmoDataset read_cosmo_fields(const MatrixSource& source) {
  const std::vector<std::string> variables = MatlabValue::variables(source.file);
  if (source.name.empty() && std::ranges::contains(variables, "samples")) {
    const auto variable = [&](const char* name) { return MatlabValue::read(source.file, name); };
    return {variable("samples"), variable("sa"), variable("fa"), variable("a")};
  }
  if (source.name.empty() && variables.size() != 1)
    throw InputError("{0}: holds {1} variables; choose the dataset as {0}:NAME\nit has: {2}",
                     source.file.string(), variables.size(), some_of(variables, 12));
  const MatlabValue dataset =
      MatlabValue::read(source.file, source.name.empty() ? variables[0] : source.name);
  return {dataset.field("samples"), dataset.field("sa"), dataset.field("fa"), dataset.field("a")};
}

void check_count(const MatlabValue& value, Index count) {
  if (element_count(value.shape()) != count)
    throw InputError("{}: has {} elements, where {} are needed", value.place(), element_count(value.shape()),
                     count);
}

/// From 0, where MATLAB's count from 1 to `most`.
std::vector<Index> indices_in(const MatlabValue& value, Index count, Index most) {
  check_count(value, count);
  std::vector<Index> indices;
  for (const double number : value.numbers()) {
    if (!(number >= 1 && number <= static_cast<double>(most)) || number != std::floor(number))
      throw InputError("{}: holds {}, where a whole number from 1 to {} is needed", value.place(), number,
                       most);
    indices.push_back(static_cast<Index>(number) - 1);
  }
  return indices;
}

brain::Grid cosmo_grid(const MatlabValue& attributes) {
  constexpr Index longest_side = 1024;
  if (!has_field(attributes, "vol"))
    throw InputError("{}: has no field vol, so it is not a dataset of volumes", attributes.place());
  const std::vector<Index> last = indices_in(attributes.field("vol").field("dim"), 3, longest_side);
  const MatlabValue matrix = attributes.field("vol").field("mat");
  check_count(matrix, 16);
  brain::Grid grid{{last[0] + 1, last[1] + 1, last[2] + 1},
                   ConstMapOf<double>(matrix.numbers().data(), 4, 4)};
  grid.affine.col(3) = (grid.affine * Eigen::Vector4d::Ones()).eval();  // Its first voxel is (1, 1, 1).
  if (!grid.affine.allFinite() || !(grid.voxel_volume_mm3() > 0))
    throw InputError("{}: gives the voxels no size or no position", matrix.place());
  return grid;
}

/// A feature's attribute, such as fa.i, points into that dimension's values, which pruning makes fewer.
std::vector<Index> positions_along(const CosmoDataset& dataset, const char* axis, Index side) {
  const MatlabValue labels = dataset.a.field("fdim").field("labels");
  Index place = 0;
  while (labels.cell(place).text() != axis) ++place;
  const MatlabValue listed = dataset.a.field("fdim").field("values").cell(place);
  const std::vector<Index> values = indices_in(listed, element_count(listed.shape()), side);
  std::vector<Index> positions =
      indices_in(dataset.fa.field(axis), dataset.samples.shape()[1], std::ssize(values));
  for (Index& position : positions) position = values[position];
  return positions;
}

std::vector<Index> feature_offsets(const CosmoDataset& dataset, const brain::Grid& grid) {
  const std::vector<Index> i = positions_along(dataset, "i", grid.shape[0]);
  const std::vector<Index> j = positions_along(dataset, "j", grid.shape[1]);
  const std::vector<Index> k = positions_along(dataset, "k", grid.shape[2]);
  std::vector<Index> offsets;
  for (std::size_t feature = 0; feature < i.size(); ++feature)
    offsets.push_back(grid.offset_of({i[feature], j[feature], k[feature]}));
  return offsets;
}

/// Empty texts if there is no such attribute.
std::vector<std::string> sample_attribute(const CosmoDataset& dataset, const char* name) {
  std::vector<std::string> texts(dataset.samples.shape()[0]);
  if (!has_field(dataset.sa, name)) return texts;
  const MatlabValue value = dataset.sa.field(name);
  check_count(value, std::ssize(texts));
  const std::vector<double> numbers = value.is_cell() ? std::vector<double>() : value.numbers();
  for (Index i = 0; i < std::ssize(texts); ++i)
    texts[i] = value.is_cell() ? std::string(trimmed(value.cell(i).text())) : fmt::format("{}", numbers[i]);
  return texts;
}

/// The labels if they only name the targets. They may instead name each sample, with its run.
std::vector<std::string> cosmo_conditions(const CosmoDataset& dataset) {
  const std::vector<std::string> labels = sample_attribute(dataset, "labels");
  const std::vector<std::string> targets = sample_attribute(dataset, "targets");
  if (!has_field(dataset.sa, "targets") && !has_field(dataset.sa, "labels"))
    throw InputError("{}: has neither targets nor labels", dataset.sa.place());
  if (!has_field(dataset.sa, "targets")) return labels;
  std::set<std::pair<std::string, std::string>> pairs;
  for (std::size_t i = 0; i < labels.size(); ++i) pairs.emplace(labels[i], targets[i]);
  const auto distinct = [](const auto& texts) {
    return std::set<std::string>(texts.begin(), texts.end()).size();
  };
  const bool one_to_one = pairs.size() == distinct(labels) && pairs.size() == distinct(targets);
  return one_to_one && has_field(dataset.sa, "labels") ? labels : targets;
}

}  // namespace

StoredPatterns open_cosmo_dataset(const MatrixSource& source) {
  const CosmoDataset dataset = read_cosmo_fields(source);
  const std::shared_ptr<const Array> samples = dataset.samples.array();
  if (samples->shape().size() != 2 || element_count(samples->shape()) == 0)
    throw InputError("{}: is not a matrix of samples x features", dataset.samples.place());
  const brain::Grid grid = cosmo_grid(dataset.a);
  StoredPatterns patterns = scattered_patterns(samples, grid, feature_offsets(dataset, grid));
  if (const auto& voxels = patterns.mask.value().offsets; std::ranges::adjacent_find(voxels) != voxels.end())
    throw InputError("{}: has two features in one voxel", dataset.fa.place());
  const std::vector<std::string> runs = sample_attribute(dataset, "chunks");
  for (const std::string& condition : cosmo_conditions(dataset))
    patterns.estimates.push_back({condition, runs[patterns.estimates.size()]});
  return patterns;
}

}  // namespace semcortex::io
