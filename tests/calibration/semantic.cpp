#include "film.hpp"
#include "rates.hpp"
#include "semcortex/brain/graph.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/semantic/components.hpp"
#include "semcortex/semantic/significance.hpp"
#include "semcortex/semantic/smoothness.hpp"
#include "simulated.hpp"

namespace semcortex::calibration {
namespace {

using semantic::ComponentTest;

MatrixF leading_components(const MatrixF& rows, Index count) {
  return semantic::components_of(rows, VectorF::Ones(rows.rows()), count);
}

/// Three subjects who saw one film, and whose responses are noise alone.
struct Viewers {
  static constexpr Index count = 3;

  Viewers(Index samples, Index side, Random& random, Index features = 16)
      : film(samples, 8, random, features),
        to_weights(semantic::weight_operator(film.design, std::ssize(Film::delays), Film::penalty)) {
    for (Index subject = 0; subject < count; ++subject) {
      responses.push_back(scanner_noise(samples, side, {}, random));
      weights.push_back(
          numeric::product(responses.back(), to_weights, {.transpose_a = true, .transpose_b = true}));
    }
  }

  [[nodiscard]] MatrixF components_without(Index subject, Index components) const {
    MatrixF others(2 * weights[0].rows(), weights[0].cols());
    others << weights[(subject + 1) % count], weights[(subject + 2) % count];
    return leading_components(others, components);
  }

  Film film;
  MatrixF to_weights;
  std::vector<MatrixF> responses;
  std::vector<MatrixF> weights;
};

MatrixF resampled_shares(const MatrixF& weights, const MatrixF& group, const MatrixF& stimulus,
                         Random& random) {
  const auto half = [&](Index first) {
    return leading_components(weights(Eigen::seq(first, weights.rows() - 1, 2), Eigen::all), group.rows());
  };
  MatrixF counts(99, weights.rows());
  for (Index row = 0; row < counts.rows(); ++row)
    counts.row(row) = semantic::resample_counts(weights.rows(), Random(random.bits(), "voxels"));
  return semantic::explained_shares(semantic::squared_scores(weights, {{half(0), half(1)}, group, stimulus}),
                                    counts);
}

void components_of_noise(Random& random, Outcomes& outcomes) {
  constexpr Index tested = 1;  // A later component counts only if the first does.
  constexpr Index shifts = 199;
  const Viewers viewers(450, 10, random);
  const Film& film = viewers.film;
  const MatrixF stimulus = leading_components(film.features.cast<float>(), film.features.cols());
  std::vector<std::vector<ComponentTest>> shared;
  MatrixF shares;
  for (Index subject = 0; subject < Viewers::count; ++subject) {
    const MatrixF group = viewers.components_without(subject, tested);
    shares = resampled_shares(viewers.weights[subject], group, stimulus, random);
    const VectorF p = semantic::shift_p(group, viewers.to_weights, viewers.responses[subject], shifts);
    shared.push_back(semantic::test_components(semantic::group, shares, p, false));
  }
  const VectorF p = semantic::own_shift_p(tested, viewers.to_weights,
                                          semantic::mean_delayed(film.features, film.runs, Film::delays),
                                          viewers.responses.back(), shifts);
  const ComponentTest own = semantic::test_components(semantic::own, shares, p, false)[0];
  outcomes.add_p("`p_shift` of a group component", shared[0][0].p_shift);
  outcomes.add_p("`p_shift` of an own component", own.p_shift);
  outcomes.add("any significant group component",
               semantic::leading_passing(shared, &ComponentTest::significant) > 0);
  outcomes.add("any significant own component", own.significant);
  outcomes.add_p("`p_stimulus` of a group component", shared[0][0].p_stimulus, Role::paper);
  outcomes.add("any group component by `--paper-verdict`",
               semantic::leading_passing(shared, &ComponentTest::beats_stimulus) > 0, Role::paper);
}

void add_smoothness(const semantic::Tuning& tuning, Index side, bool matched, Random& random,
                    Outcomes& outcomes) {
  constexpr Index distances = 3;
  const Index voxels = side * side;
  const Index dimensions = tuning.coordinates.cols();
  const brain::VoxelGraph graph(voxels, brain::lattice_edges({{{side, side, 1}}, sequence(voxels)}),
                                sequence(voxels));
  const std::vector<std::int32_t> pairs =
      graph.pairs({0, 0, voxels}, distances, std::vector<std::uint8_t>(voxels, 1));
  semantic::PairLikeness likeness({tuning.weights.data(), voxels, tuning.weights.cols()},
                                  {tuning.coordinates.data(), voxels, dimensions}, voxels, pairs, distances,
                                  matched);
  const Matrix means =
      likeness.means({tuning.weights.cols(), dimensions, Random(random.bits(), "spaces")}, true);
  const auto p_at = [&](Index measure, Index distance) {
    const Matrix curves =
        semantic::by_distance(means.middleCols(measure * (distances + 1), distances + 1), matched);
    return semantic::test_smoothness(curves.col(distance - 1).head(semantic::tested_spaces + 59)).p;
  };
  if (!matched) return outcomes.add_p("`--preset huth2012`: `p` at distance 1", p_at(0, 1), Role::paper);
  outcomes.add_p("`p` at distance 1", p_at(0, 1));
  outcomes.add_p("`p` at distance 3", p_at(0, 3));
  outcomes.add_p("`cosine_p` at distance 1", p_at(1, 1));
}

/// Tests the first subject's map in the others' space. With `shuffled`, the voxels change places, and share a
/// pattern.
Trial smoothness_of_noise(std::string null, Index side, Index features, bool shuffled) {
  return {std::move(null), [=](Random& random, Outcomes& outcomes) {
            const Viewers viewers(60, side, random, features);
            MatrixF weights = viewers.weights[0];
            if (shuffled)
              weights = viewers.weights[0](random.permutation(side * side), Eigen::all).rowwise() +
                        viewers.weights[1].row(0);
            const semantic::Tuning tuning = semantic::tuning_of(weights, viewers.components_without(0, 4));
            for (const bool matched : {true, false}) add_smoothness(tuning, side, matched, random, outcomes);
          }};
}

}  // namespace

std::vector<Trial> space_trials() { return {{"AR(1) noise of 0.5", components_of_noise}}; }
std::vector<Trial> smoothness_trials() {
  return {smoothness_of_noise("smooth noise, 400 voxels and 300 features", 20, 300, false),
          smoothness_of_noise("smooth noise, 2,500 voxels", 50, 16, false),
          smoothness_of_noise("shuffled voxels with a common pattern", 20, 16, true)};
}

}  // namespace semcortex::calibration
