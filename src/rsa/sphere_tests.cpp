#include "rsa/sphere_test_parts.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::rsa {
namespace {

Comparison centred_form(Comparison how) {
  if (how == Comparison::cosine) return Comparison::pearson;
  return how == Comparison::whitened_cosine ? Comparison::whitened_pearson : how;
}

}  // namespace

std::vector<MapQuestion> SearchDesign::maps() const {
  using Kind = MapQuestion::Kind;
  const Index count = std::ssize(names);
  std::vector<MapQuestion> all;
  for (const Index model : sequence(count)) all.push_back({names[model], Kind::model, model, 0, two_sided});
  for (const Index model : sequence(partial ? count : 0))
    all.push_back({names[model] + "_partial", Kind::partial, model, 0, two_sided});
  for (const Index model : sequence(differences ? count : 0)) {
    for (Index other = model + 1; other < count; ++other)
      all.push_back({names[model] + "_minus_" + names[other], Kind::difference, model, other, true});
  }
  return all;
}

ModelFits::ModelFits(const SearchDesign& design, const KeptPairs& kept) {
  const Comparer comparer(centred_form(design.comparison), design.conditions(), kept);
  for (const MapQuestion& map : design.maps()) {
    if (map.kind == MapQuestion::Kind::difference) continue;
    const bool partial = map.kind == MapQuestion::Kind::partial;
    std::vector<Vector> controls = partial ? design.models : std::vector<Vector>();
    if (partial) controls.erase(controls.begin() + map.model);
    if (tests_.emplace_back(comparer, values_of(design.models[map.model]), controls).defined()) continue;
    throw InputError("model {}: {}", design.names[map.model],
                     partial ? "the other models explain all of it, so it has no partial correlation"
                             : "all the pairs that are kept are equally far apart");
  }
  if (comparer.how() == design.comparison) return;
  cosine_.emplace(design.comparison, design.conditions(), kept);
  for (const Vector& model : design.models) cosine_models_.push_back(cosine_->prepare(values_of(model)));
}

void ModelFits::show_cosines(std::span<const double> rdm, std::span<double> of_models) const {
  if (!cosine_) return;
  const Vector brain = cosine_->prepare(rdm);
  for (std::size_t model = 0; model < cosine_models_.size(); ++model)
    of_models[model] = cosine_->compare(brain, cosine_models_[model]);
}

MapCounter::MapCounter(const NullSink& sink, VectorF to_reach, bool two_sided)
    : sink_(&sink), to_reach_(std::move(to_reach)), two_sided_(two_sided), counts_(to_reach_.size()) {
  if (two_sided) to_reach_ = to_reach_.cwiseAbs();
}

void MapCounter::add(Index place, std::span<const float> map) {
  const auto count = [&](const auto& values) {
    for (Index sphere = 0; sphere < values.size(); ++sphere)
      counts_[sphere] += values.coeff(sphere) >= to_reach_[sphere] ? 1 : 0;
    const double largest = values.template maxCoeff<Eigen::PropagateNumbers>();
    if (largest > sink_->null_max[place]) sink_->null_max[place] = largest;
  };
  const Eigen::Map<const VectorF> values(map.data(), std::ssize(map));
  two_sided_ ? count(values.cwiseAbs()) : count(values);
  if (sink_->whole_map) sink_->whole_map(place, map);
}

void MapCounter::finish() const {
  for (std::size_t sphere = 0; sphere < counts_.size(); ++sphere) sink_->at_least[sphere] += counts_[sphere];
}

std::vector<std::unique_ptr<SphereTests>> tests_for(const SearchDesign& design) {
  if (design.inference == Inference::labels) return label_tests(design);
  std::vector<std::unique_ptr<SphereTests>> tests;
  tests.push_back(subject_tests(design));
  return tests;
}

}  // namespace semcortex::rsa
