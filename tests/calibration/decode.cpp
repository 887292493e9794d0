#include "rates.hpp"
#include "semcortex/decoding/findings.hpp"
#include "semcortex/decoding/tabu.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/rsa/region_rdms.hpp"
#include "simulated.hpp"

namespace semcortex::calibration {
namespace {

Matrix brain_square(const Matrix& features, Index subjects, Random& random) {
  Matrix sum = Matrix::Zero(1, rsa::pair_count(features.rows()));
  for (Index subject = 0; subject < subjects; ++subject)
    sum += rsa::region_rdms(responses_to(features, 1, random), features.rows(), {}).items;
  return rsa::square_form(values_of(sum));
}

decoding::Case searched(const decoding::Pairing& pairing, Index nulls, Random& random) {
  decoding::Case found{"", {std::span(&pairing, 1), random.bits(), 0}, {}};
  const Index steps = decoding::default_tabu_steps(pairing.brain.rows());
  for (Index null = 0; null <= nulls; ++null)
    found.searches.push_back(found.decoder.search(null, {0, 0, 2}, steps));
  return found;
}

decoding::Pairing unrelated_pairing(Index items, std::span<const Index> clusters, Random& random) {
  const Vector model = rsa::rdm_of(geometry(items, random, clusters), rsa::Distance::correlation);
  return {brain_square(geometry(items, random, clusters), 8, random), rsa::square_form(values_of(model))};
}

void add_class_p(const decoding::Case& found, std::span<const Index> class_of, Random& random,
                 Outcomes& outcomes) {
  outcomes.add_p("`class_p`", decoding::class_accuracy_of(found.best().labelling, class_of, random).p);
}

void unrelated_model(Random& random, Outcomes& outcomes) {
  const decoding::Case found = searched(unrelated_pairing(10, {}, random), 19, random);
  outcomes.add_p("`p`", found.accuracy().p);
  outcomes.add_p("`p_score`", found.p_score());
  add_class_p(found, classes_of_sizes({1, 1, 2, 2, 4}), random, outcomes);
}

void unrelated_larger_model(Random& random, Outcomes& outcomes) {
  const decoding::Case found = searched(unrelated_pairing(14, {}, random), 19, random);
  outcomes.add_p("`p`", found.accuracy().p);
  outcomes.add_p("`p_score`", found.p_score());
}

/// Brain and model have the same clusters, but nothing tells which is which.
void unrelated_clusters(Random& random, Outcomes& outcomes) {
  const std::vector<Index> class_of = classes_of_sizes(std::vector<Index>(5, 5));
  const decoding::Case found = searched(unrelated_pairing(25, class_of, random), 0, random);
  add_class_p(found, class_of, random, outcomes);
  outcomes.add_p("`p`", found.accuracy().p);
}

void unrelated_subjects(Random& random, Outcomes& outcomes) {
  std::vector<Matrix> brains;
  Matrix sum = Matrix::Zero(10, 10);
  for (Index subject = 0; subject < 5; ++subject)
    sum += brains.emplace_back(brain_square(geometry(10, random), 1, random));
  std::vector<decoding::Case> subjects;
  for (const Matrix& brain : brains) subjects.push_back(searched({brain, sum - brain}, 0, random));
  outcomes.add_p("`--across-subjects`: `p`", decoding::findings_of_group(subjects).total.p);
}

}  // namespace

std::vector<Trial> decode_trials() {
  return {{"shared geometry, 10 items", unrelated_model},
          {"shared geometry, 14 items", unrelated_larger_model},
          {"shared classes", unrelated_clusters},
          {"independent subjects", unrelated_subjects}};
}

}  // namespace semcortex::calibration
