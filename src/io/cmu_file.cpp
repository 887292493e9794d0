#include "semcortex/io/cmu_file.hpp"

#include <algorithm>
#include <map>

#include "semcortex/core/error.hpp"
#include "semcortex/io/matlab.hpp"

namespace semcortex::io {
namespace {

std::map<double, std::vector<Index>> trials_by_epoch(const MatlabValue& info) {
  std::map<double, std::vector<Index>> trials;
  for (Index trial = 0; trial < element_count(info.shape()); ++trial) {
    const MatlabValue epoch = info.field("epoch", trial);
    const std::vector<double> number = epoch.numbers();
    if (number.size() != 1 || !std::isfinite(number[0]))
      throw InputError("{}: is not one number", epoch.place());
    trials[number[0]].push_back(trial);
  }
  return trials;
}

}  // namespace

bool is_cmu_file(const MatrixSource& source) {
  if (!source.name.empty() || format_of(source.file) != MatrixFormat::matlab) return false;
  const std::vector<std::string> variables = MatlabValue::variables(source.file);
  return std::ranges::contains(variables, "data") && std::ranges::contains(variables, "info");
}

std::vector<LabelledMatrix> read_cmu_epochs(const Path& file) {
  const MatlabValue info = MatlabValue::read(file, "info");
  const MatlabValue data = MatlabValue::read(file, "data");
  if (!data.is_cell() || !info.is_struct() || element_count(data.shape()) != element_count(info.shape()))
    throw InputError("{}: data must be a cell array and info a struct array, each with one entry a trial",
                     file.string());
  const Index voxels = element_count(data.cell(0).shape());
  std::vector<LabelledMatrix> epochs;
  for (const auto& [epoch, trials] : trials_by_epoch(info)) {
    LabelledMatrix patterns{Matrix(std::ssize(trials), voxels), {}, {}};
    for (const Index trial : trials) {
      const std::vector<double> values = data.cell(trial).numbers();
      if (std::ssize(values) != voxels)
        throw InputError("{}: has {} voxels, but the first trial has {}", data.cell(trial).place(),
                         values.size(), voxels);
      patterns.values.row(std::ssize(patterns.row_labels)) = as_vector(values);
      patterns.row_labels.push_back(info.field("word", trial).text());
    }
    epochs.push_back(std::move(patterns));
  }
  return epochs;
}

}  // namespace semcortex::io
