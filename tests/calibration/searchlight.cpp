#include "semcortex/rsa/searchlight.hpp"

#include "rates.hpp"
#include "semcortex/brain/discs.hpp"
#include "semcortex/rsa/classes.hpp"
#include "semcortex/rsa/map_inference.hpp"
#include "simulated.hpp"

namespace semcortex::calibration {
namespace {

constexpr Index searched_subjects = 8;
constexpr Index searched_items = 12;

/// Where a search runs.
struct Territory {
  Patch patch;
  std::vector<brain::Members> spheres;
  brain::Adjacency adjacency;
  double tfce_power;
};

template <class Neighbourhoods>
std::vector<brain::Members> listed(const Neighbourhoods& neighbourhoods, Index count) {
  std::vector<brain::Members> spheres;
  for (const Index centre : sequence(count)) spheres.push_back(neighbourhoods.around(centre));
  return spheres;
}

const Territory& cube() {
  static const brain::Mask mask{{{5, 5, 5}}, sequence(125)};
  static const Territory made{{5, 3}, listed(brain::Spheres(mask, 1), 125), {mask, 6}, 0.5};
  return made;
}

const Territory& sheet() {
  static const brain::Mesh mesh = brain::flat_sheet(10, 10, 1);
  static const std::vector<Index> all = sequence(100);
  static const Territory made{{10, 2}, listed(brain::Discs(mesh, all, 1.5), 100), {mesh, all}, 1};
  return made;
}

/// What `semcortex searchlight` is given.
struct SearchStudy {
  SearchStudy(const Territory& where, std::span<const Matrix> models, Random& random) : territory(&where) {
    design.subjects = searched_subjects;
    design.shuffles = 199;
    design.seed = random.bits();
    for (const Matrix& features : models) {
      design.names.emplace_back("model");
      design.models.push_back(rsa::rdm_of(features, rsa::Distance::correlation));
    }
  }

  void add_subject(const Matrix& features, Random& random) {
    responses.push_back(responses_to(features, runs(), random, territory->patch));
  }

  void add_subjects(const Matrix& shared, Random& random) {
    for (Index subject = 0; subject < searched_subjects; ++subject) add_subject(shared, random);
  }

  void test_subjects() {
    design.inference = rsa::Inference::subjects;
    design.shuffles = 256;
  }

  [[nodiscard]] Index runs() const { return rsa::needs_runs(distance) ? 2 : 1; }

  const Territory* territory;
  rsa::SearchDesign design;
  rsa::Distance distance = rsa::Distance::correlation;
  std::vector<MatrixF> responses;
  Vector signs = Vector::Ones(searched_subjects);  ///< A subject of -1 has its RDMs turned upside down.
};

rsa::PackedMatrix observed_rows(const SearchStudy& study, rsa::SphereTests& tests) {
  std::vector<rsa::Responses<float>> subjects;
  for (const MatrixF& own : study.responses)
    subjects.push_back({own.data(), study.runs(), study.design.conditions()});
  const std::vector<brain::Members>& spheres = study.territory->spheres;
  rsa::PackedMatrix rows = rsa::PackedMatrix::Zero(std::ssize(spheres), tests.row_bytes());
  rsa::SphereRdms rdms([&](Index centre) { return spheres[centre]; }, subjects,
                       {study.distance, rsa::Noise::none, study.design.inference == rsa::Inference::subjects,
                        study.design.kept});
  rdms.visit({0, 0, rows.rows()}, [&](const rsa::Sphere& sphere) {
    Matrix own = sphere.subjects;
    for (Index subject = 0; subject < own.rows(); ++subject) own.row(subject) *= study.signs[subject];
    tests.observe({sphere.number, sphere.size, sphere.group, {own.data(), own.rows(), own.cols()}},
                  row_of(rows, sphere.number));
  });
  tests.standardise({rows.data(), rows.rows(), rows.cols()});
  return rows;
}

/// One of the design's maps, with every correction.
rsa::SearchlightMaps searched_map(const SearchStudy& study, Index map,
                                  rsa::PValues p_values = rsa::PValues::counted) {
  const bool two_sided = study.design.maps().at(map).two_sided;
  const auto groups = rsa::tests_for(study.design);
  auto group = groups.begin();
  for (; map >= (*group)->outline().maps; ++group) map -= (*group)->outline().maps;
  rsa::SphereTests& tests = **group;
  const rsa::SphereTests::Outline& outline = tests.outline();
  const rsa::PackedMatrix rows = observed_rows(study, tests);
  const rsa::MapMethod method{.maximum_of = outline.maximum_of,
                              .subjects = searched_subjects,
                              .two_sided = two_sided,
                              .exhaustive = outline.exhaustive,
                              .p_values = p_values,
                              .cluster_p = 0.001,
                              .tfce_power = study.territory->tfce_power};
  std::vector<rsa::MapNull> nulls(outline.maps);
  std::vector<rsa::NullSink> sinks;
  for (rsa::MapNull& null : nulls) {
    null.at_least.resize(rows.rows());
    null.max.assign(outline.shuffles, -std::numeric_limits<double>::infinity());
    sinks.push_back({null.at_least, null.max});
  }
  rsa::MapExtents extents(study.territory->adjacency, method);
  sinks[map].whole_map = [&, &null = nulls[map]](Index /*shuffle*/, std::span<const float> values) {
    const auto [size, mass, tfce] = extents.largest(values);
    null.cluster_size.push_back(size);
    null.cluster_mass.push_back(mass);
    null.tfce.push_back(tfce);
  };
  tests.shuffle(rows, {0, 0, outline.shuffles}, sinks);
  const auto scores = [&](double rsa::Score::* part) -> Vector {
    return Vector::NullaryExpr(rows.rows(),
                               [&](Index row) { return rsa::SphereTests::score(rows, row, map).*part; });
  };
  rsa::SearchlightMaps maps;
  maps.rho = scores(&rsa::Score::rho);
  (outline.maximum_of == rsa::SphereTests::Maximum::t ? maps.t : maps.z) = scores(&rsa::Score::statistic);
  rsa::add_p_values(maps, nulls[map], method, study.territory->adjacency);
  return maps;
}

double least_of(const Vector& p) { return p.minCoeff<Eigen::PropagateNaN>(); }

/// The tests that stand for the others, in the less common designs.
void add_main_tests(const std::string& options, const rsa::SearchlightMaps& maps, Outcomes& outcomes,
                    Role role = Role::standard) {
  outcomes.add_p(options + ": `p` of a sphere", maps.p[maps.p.size() / 2], role);
  outcomes.add_p(options + ": any `p_fwe`", least_of(maps.p_fwe), role);
  outcomes.add_p(options + ": any `p_tfce`", least_of(maps.p_tfce), role);
}

void add_all_tests(const std::string& options, const rsa::SearchlightMaps& maps, Outcomes& outcomes) {
  add_main_tests(options, maps, outcomes);
  outcomes.add_p(options + ": any `p_cluster`", least_of(maps.p_cluster));
  outcomes.add_p(options + ": any `p_cluster_size`", least_of(maps.p_cluster_size));
  outcomes.add_p(options + ": any `q`", least_of(maps.q));
}

SearchStudy unrelated_search(const Territory& where, Random& random, std::span<const Index> clusters = {}) {
  SearchStudy study(where, std::array{geometry(searched_items, random, clusters)}, random);
  study.add_subjects(geometry(searched_items, random, clusters), random);
  return study;
}

void shared_volume(Random& random, Outcomes& outcomes) {
  SearchStudy study = unrelated_search(cube(), random);
  add_all_tests("labels", searched_map(study, 0), outcomes);
  study.design.shuffles = 1;
  outcomes.add_p("`--p-values normal`: any `q`", least_of(searched_map(study, 0, rsa::PValues::normal).q),
                 Role::paper);
  study.test_subjects();
  outcomes.add_p("subjects: any `p_fwe`", least_of(searched_map(study, 0).p_fwe), Role::not_its_null);
}

void shared_surface(Random& random, Outcomes& outcomes) {
  add_all_tests("labels", searched_map(unrelated_search(sheet(), random), 0), outcomes);
}

void shared_crossnobis(Random& random, Outcomes& outcomes) {
  SearchStudy study(cube(), std::array{geometry(searched_items, random)}, random);
  study.distance = rsa::Distance::crossnobis;
  study.design.comparison = rsa::Comparison::whitened_cosine;
  study.add_subjects(geometry(searched_items, random), random);
  add_main_tests("crossnobis and whitened-cosine", searched_map(study, 0), outcomes);
}

/// Brain and model share the groups and nothing else, be they classes or runs.
void shared_groups(Random& random, Outcomes& outcomes) {
  const std::vector<Index> group_of = classes_of_sizes({3, 4, 5});
  SearchStudy study = unrelated_search(cube(), random, group_of);
  study.design.blocks = group_of;
  add_main_tests("shuffles within them", searched_map(study, 0), outcomes);
}

/// Conditions of one run are alike in the brain, and the model has nothing to do with them.
void shared_runs(Random& random, Outcomes& outcomes) {
  const std::vector<Index> run_of = classes_of_sizes({4, 4, 4});
  SearchStudy study(cube(), std::array{geometry(searched_items, random)}, random);
  study.add_subjects(geometry(searched_items, random, run_of), random);
  std::vector<std::vector<Index>> runs;
  for (const Index run : run_of) runs.push_back({run});
  study.design.kept.assign(searched_subjects, rsa::pairs_between_runs(runs));
  add_main_tests("`--between-runs`", searched_map(study, 0), outcomes);
}

void searched_classes(Random& random, Outcomes& outcomes) {
  const std::vector<Index> class_of = classes_of_sizes({2, 2, 3, 3, 4, 5, 6, 7, 8, 8});
  const Index items = std::ssize(class_of);
  SearchStudy study(cube(), std::array{rsa::class_means(geometry(items, random), class_of)}, random);
  study.add_subjects(geometry(items, random), random);
  for (MatrixF& own : study.responses) own = rsa::class_responses(own, class_of);
  study.design.blocks = rsa::blocks_of_like_size(class_of);
  add_main_tests("`--level class`", searched_map(study, 0), outcomes);
}

void confounded_search(Random& random, Outcomes& outcomes) {
  const Matrix control = geometry(searched_items, random);
  SearchStudy study(cube(), std::array{beside(geometry(searched_items, random), control), control}, random);
  study.add_subjects(beside(geometry(searched_items, random), control), random);
  study.design.partial = true;
  add_main_tests("labels, `--partial`", searched_map(study, 2), outcomes);
}

SearchStudy independent_search(const Territory& where, Index models, Random& random) {
  std::vector<Matrix> features;
  for (Index model = 0; model < models; ++model) features.push_back(geometry(searched_items, random));
  SearchStudy study(where, features, random);
  study.test_subjects();
  for (Index subject = 0; subject < searched_subjects; ++subject)
    study.add_subject(geometry(searched_items, random), random);
  return study;
}

SearchStudy made_symmetric(SearchStudy study, Random& random) {
  for (double& sign : study.signs) sign = random.below(2) == 0 ? -1 : 1;
  return study;
}

void symmetric_volume(Random& random, Outcomes& outcomes) {
  SearchStudy study = made_symmetric(independent_search(cube(), 1, random), random);
  add_all_tests("subjects", searched_map(study, 0), outcomes);
  study.design.two_sided = true;
  add_main_tests("`--two-sided`", searched_map(study, 0), outcomes);
}

void symmetric_models(Random& random, Outcomes& outcomes) {
  SearchStudy study = made_symmetric(independent_search(cube(), 2, random), random);
  study.design.partial = study.design.differences = true;
  add_main_tests("subjects, `--partial`", searched_map(study, 2), outcomes);
  add_all_tests("`--differences`", searched_map(study, 4), outcomes);
}

void symmetric_surface(Random& random, Outcomes& outcomes) {
  add_all_tests("subjects", searched_map(made_symmetric(independent_search(sheet(), 1, random), random), 0),
                outcomes);
}

/// Correlations of RDMs are skewed, so real subjects' effects are not quite symmetric.
void independent_volume(Random& random, Outcomes& outcomes) {
  add_main_tests("subjects", searched_map(independent_search(cube(), 1, random), 0), outcomes);
}

}  // namespace

std::vector<Trial> searchlight_trials() {
  return {{"shared geometry", shared_volume},
          {"shared geometry, on a surface", shared_surface},
          {"shared geometry, 2 runs", shared_crossnobis},
          {"shared classes", shared_groups},
          {"arbitrary classes of 2 to 8", searched_classes},
          {"shared runs", shared_runs},
          {"another model explains the fit", confounded_search},
          {"symmetric effects", symmetric_volume},
          {"symmetric effects, 2 models", symmetric_models},
          {"symmetric effects, on a surface", symmetric_surface},
          {"independent subjects", independent_volume}};
}

}  // namespace semcortex::calibration
