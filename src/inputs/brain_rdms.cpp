#include "semcortex/inputs/brain_rdms.hpp"

#include <algorithm>
#include <set>

#include "inputs/labels.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/io/rdm_file.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::inputs {
namespace {

struct GivenRdm {
  io::StoredRdm stored;
  std::string place;
  SquareKind kind;
};

void gather_rdms(const cli::Named<io::MatrixSource>& source, SquareKind kind, std::vector<GivenRdm>& given) {
  std::vector<io::StoredRdm> stored = io::read_rdms(source.value);
  std::set<std::string> own_names;
  for (const io::StoredRdm& rdm : stored) own_names.insert(rdm.name);
  const bool keep_names = own_names.size() == stored.size() && !own_names.contains("");
  for (std::size_t index = 0; index < stored.size(); ++index) {
    std::string place = source.value.describe();
    if (stored.size() == 1) {
      stored[index].name = source.name;
    } else {
      if (!keep_names) stored[index].name = fmt::format("{}{}", source.name, index + 1);
      place += fmt::format(" ({})", stored[index].name);
    }
    given.push_back({std::move(stored[index]), place, kind});
  }
}

Vector checked_brain_rdm(const GivenRdm& given, const Conditions& conditions) {
  Vector rdm = rdm_for(given.stored.matrix, given.kind, conditions, given.place,
                       given.kind == SquareKind::similarity ? "--brain-rdm" : "--brain-similarity");
  if (!rsa::varies(values_of(rdm), rsa::Distance::euclidean))
    throw InputError("{}: all pairs of conditions are equally far apart, so there is nothing to compare",
                     given.place);
  return rdm;
}

}  // namespace

void BrainRdmSettings::define(cli::Options& options, const std::string& owner) {
  options.analysis(
      "brain-rdm", rdms,
      "The dissimilarities of " + owner + ", or a file of several. A repeated name is averaged.");
  options.analysis("brain-similarity", similarities, "The same, as similarities.");
}

Conditions conditions_of_matrix(const ModelSettings& models, std::vector<std::string> labels,
                                const std::string& place) {
  if (labels.empty() && !models.conditions)
    throw InputError(
        "{}: has no labels\nGive --conditions FILE, with one label a line in the matrix's order.", place);
  return choose_conditions(models, in_natural_order(std::move(labels)), place);
}

BrainRdms read_brain_rdms(const BrainRdmSettings& settings, const ModelSettings& models) {
  std::vector<GivenRdm> given;
  for (const auto& source : settings.rdms) gather_rdms(source, SquareKind::dissimilarity, given);
  for (const auto& source : settings.similarities) gather_rdms(source, SquareKind::similarity, given);
  const io::LabelledMatrix& first = given.front().stored.matrix;
  BrainRdms brains;
  brains.conditions = conditions_of_matrix(
      models, first.row_labels.empty() ? first.column_labels : first.row_labels, given.front().place);
  for (const GivenRdm& rdm : given)
    if (!std::ranges::contains(brains.names, rdm.stored.name)) brains.names.push_back(rdm.stored.name);
  brains.rdms = Matrix::Zero(std::ssize(brains.names), rsa::pair_count(std::ssize(brains.conditions.labels)));
  for (const GivenRdm& rdm : given) {
    const auto repeats = std::ranges::count_if(
        given, [&](const GivenRdm& other) { return other.stored.name == rdm.stored.name; });
    brains.rdms.row(std::ranges::find(brains.names, rdm.stored.name) - brains.names.begin()) +=
        checked_brain_rdm(rdm, brains.conditions) / static_cast<double>(repeats);
  }
  return brains;
}

}  // namespace semcortex::inputs
