// The group's RDM against models whose labels are shuffled.
#include "rsa/rank_partial.hpp"
#include "rsa/sphere_test_parts.hpp"
#include "semcortex/core/digest.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::rsa {
namespace {

constexpr Index shuffles_in_a_step = 128;

/// The sum of the squared row sums of a unit-length RDM: how much its conditions differ in typicality.
double row_sum_energy(const RankedRdms& rdms, Index row) {
  const Index conditions = rdms.conditions();
  Eigen::VectorX<Index> sums = Eigen::VectorX<Index>::Zero(conditions);
  for (Index i = 0; i + 1 < conditions; ++i) {
    const Index later = conditions - i - 1;
    const auto ranks = rdms.ranks().row(row).segment(pair_index(i, i + 1, conditions), later).cast<Index>();
    sums[i] += ranks.sum();
    sums.tail(later) += ranks.transpose();
  }
  return sums.cast<double>().squaredNorm() / (rdms.length(row) * rdms.length(row));
}

/// The deviation of rho over all the relabellings (Mantel's), from the two RDMs' row-sum energies.
double mantel_deviation(double x, double y, Index conditions) {
  const auto n = static_cast<double>(conditions);
  const double disjoint_pairs = n > 3 ? 4 * (1 - x) * (1 - y) / ((n - 2) * (n - 3)) : 0;
  const double variance = (2 + (x - 2) * (y - 2) / (n - 2) + disjoint_pairs) / (n * (n - 1));
  return variance > 1e-14 ? std::sqrt(variance) : not_a_number;
}

RankedRdms ranked_models(const SearchDesign& design) {
  RankedRdms models(std::ssize(design.models), design.conditions());
  for (Index model = 0; model < models.count(); ++model) models.set(model, values_of(design.models[model]));
  return models;
}

/// Spearman's rho over all the pairs, under free shuffles: in integers, and with z in closed form.
class ExactLabelTests : public SphereTests {
 public:
  ExactLabelTests(const SearchDesign& design, const ShuffleFamilies& families)
      : null_(ranked_models(design), families, room_for_shuffled_models), brain_(1, design.conditions()) {
    const Index models = null_.models().count();
    for (Index model = 0; model < models; ++model) energies_.push_back(row_sum_energy(null_.models(), model));
    const auto pairs = static_cast<double>(design.models[0].size());
    const bool narrow = RankNull::fits_16_bits(design.conditions());
    const double product = narrow ? 2e-11 : 7e-11;
    outline_ = {.maps = models,
                .payload_bytes = null_.row_bytes(),
                .shuffles = families.heads().count(),
                .exhaustive = families.heads().exhaustive(),
                .family_size = families.size(),
                .step = shuffles_in_a_step / 2,
                .shuffles_kept =
                    narrow ? room_for_shuffled_models * families.size() / (models * null_.row_bytes()) : 0,
                .maximum_of = Maximum::rho,
                .seconds_to_observe = pairs * seconds_to_rank,
                .seconds_to_shuffle = static_cast<double>(models) *
                                      (1e-9 + pairs * product / static_cast<double>(families.size()))};
  }

  void observe(const Sphere& sphere, std::span<std::uint8_t> row) override {
    brain_.set(0, sphere.group);
    const std::span<std::uint8_t> payload = row.subspan(score_bytes());
    null_.pack(brain_, 0, payload);
    const double energy = row_sum_energy(brain_, 0);
    for (Index model = 0; model < outline_.maps; ++model) {
      const double rho = null_.rho(payload, model);
      const double deviation = mantel_deviation(energy, energies_[model], brain_.conditions());
      as_records<Score>(row)[model] = {rho, rho / deviation, 0, 1 / deviation};
    }
  }

  void shuffle(PackedRows rows, Block range, std::span<const NullSink> sinks) const override {
    std::vector<RankNull::Sink> counted;
    for (Index model = 0; model < outline_.maps; ++model) {
      if (sinks[model].whole_map)
        show_maps(rows, range, model, sinks[model]);
      else
        counted.push_back({model, sinks[model].at_least, sinks[model].null_max});
    }
    if (!counted.empty()) null_.tally(rows.rightCols(outline_.payload_bytes), range, counted);
  }

 private:
  void show_maps(PackedRows rows, Block range, Index model, const NullSink& sink) const {
    const VectorF scales = score_column(rows, model, &Score::scale);
    maps_.resize(shuffles_in_a_step, rows.rows());
    for (Index index = 0; index * maps_.rows() < range.count; ++index) {
      const Block part = block_at(index, maps_.rows(), range.count);
      const RankNull::Sink into{model, sink.at_least, sink.null_max.subspan(part.first, part.count),
                                maps_.data(), maps_.cols()};
      null_.tally(rows.rightCols(outline_.payload_bytes), {0, range.first + part.first, part.count},
                  std::span(&into, 1));
      for (Index i = 0; i < part.count; ++i) {
        maps_.row(i).array() *= scales.transpose().array();
        sink.whole_map(part.first + i, row_of(maps_, i));
      }
    }
  }

  RankNull null_;
  RankedRdms brain_;
  std::vector<double> energies_;
  mutable MatrixF maps_;
};

/// Any other test, in floats. The null's mean and deviation differ between spheres and have no closed form,
/// so they are estimated from pilot shuffles. Those are drawn apart from the test's own, which keeps it
/// exact.
class FloatLabelTests : public SphereTests {
 public:
  /// For some of the maps of `fits`, which must have the same brain side.
  FloatLabelTests(const SearchDesign& design, std::shared_ptr<const ModelFits> fits, Block maps)
      : fits_(std::move(fits)),
        first_map_(maps.first),
        pairs_(design.models[0].size()),
        shuffles_(design.conditions(), design.shuffles, design.seed, design.blocks),
        pilots_(design.conditions(), pilot_count, digest("pilot shuffles", design.seed), design.blocks) {
    if (maps.first > 0 && uses_ranks(design.comparison))
      rank_partial_ =
          rank_partial_test(design.models, maps.first - std::ssize(design.models), kept_by(design.kept, 1));
    const Index products = maps.first == 0 ? maps.count : std::ssize(design.models);
    const double each = static_cast<double>(products * pairs_) *
                        (is_dot_product(design.comparison) ? 3e-11 : seconds_for_kendall);
    outline_ = {.maps = maps.count,
                .payload_bytes = pairs_ * Index{sizeof(float)},
                .shuffles = shuffles_.count(),
                .exhaustive = shuffles_.exhaustive(),
                .step = shuffles_in_a_step,
                .maximum_of = Maximum::z,
                .seconds_to_observe = static_cast<double>(pairs_) * seconds_to_rank + pilot_count * each,
                .seconds_to_shuffle = each};
  }

  void observe(const Sphere& sphere, std::span<std::uint8_t> row) override {
    const Vector prepared = fits_->prepare(sphere.group);
    const Vector side = test(0).brain_side(prepared);
    Eigen::Map<VectorF>(as_records<float>(row.subspan(score_bytes())).data(), pairs_) = side.cast<float>();
    std::vector<double> tested;
    for (Index map = 0; map < outline_.maps; ++map) tested.push_back(test(map).observed(side));
    std::vector<double> shown = tested;
    if (rank_partial_)
      shown[0] = fits_->test(first_map_).observed(fits_->test(first_map_).brain_side(prepared));
    if (first_map_ == 0) fits_->show_cosines(sphere.group, shown);
    for (Index map = 0; map < outline_.maps; ++map) as_records<Score>(row)[map] = {shown[map], tested[map]};
  }

  void standardise(MapOf<std::uint8_t> rows) const override {
    for (Index map = 0; map < outline_.maps; ++map) {
      Matrix null(rows.rows(), pilots_.count());
      for_each_step(rows, map, pilots_, {0, 0, pilots_.count()}, [&](Index first, const auto& values) {
        null.middleCols(first, values.cols()) = values.template cast<double>();
      });
      for (Index row = 0; row < rows.rows(); ++row) {
        Score& score = as_records<Score>(row_of(rows, row))[map];
        score.centre = null.row(row).mean();
        const double deviation = std::sqrt((null.row(row).array() - score.centre).square().mean());
        // Shuffles that change nothing all tie, at a z of zero.
        score.scale = deviation < ModelTest::tie_margin ? 0 : 1 / deviation;
        score.statistic = (score.statistic - score.centre) * score.scale;
        if (std::isnan(score.statistic)) score = {};
      }
    }
  }

  void shuffle(PackedRows rows, Block range, std::span<const NullSink> sinks) const override {
    const auto to_reach = [](const Score& score) {
      return score.statistic - ModelTest::tie_margin * score.scale;
    };
    for (Index map = 0; map < outline_.maps; ++map) {
      const VectorF centres = score_column(rows, map, &Score::centre);
      const VectorF scales = score_column(rows, map, &Score::scale);
      MapCounter counter(sinks[map], score_column(rows, map, to_reach), false);
      for_each_step(rows, map, shuffles_, range, [&](Index first, const auto& values) {
        MatrixF maps(values.cols(), values.rows());
        for (Index row = 0; row < values.rows(); ++row)
          maps.col(row) = (values.row(row).array() - centres[row]) * scales[row];
        for (Index i = 0; i < maps.rows(); ++i) counter.add(first + i, row_of(maps, i));
      });
      counter.finish();
    }
  }

 private:
  static constexpr Index pilot_count = 720;  // Every order of up to six conditions.

  [[nodiscard]] const ModelTest& test(Index map) const {
    return rank_partial_ ? *rank_partial_ : fits_->test(first_map_ + map);
  }

  /// Gives `take` a place in the range, and spheres x shuffles from there. How a product rounds depends on
  /// its shape, so each shuffle is always computed with the same whole step.
  template <class Take>
  void for_each_step(PackedRows rows, Index map, const Shuffles& shuffles, Block range, Take take) const {
    const Index size = outline_.step;
    for (Index start = range.first / size * size; start < range.end(); start += size) {
      const Index first = std::max(start, range.first);
      const Index count = std::min(start + size, range.end()) - first;
      const Block step =
          is_dot_product(test(map).comparer().how()) ? Block{0, start, size} : Block{0, first, count};
      const MatrixF values =
          test(map).shuffled(floats(rows, 0, pairs_), test(map).model_side(shuffles, step));
      take(first - range.first, values.middleCols(first - step.first, count));
    }
  }

  std::shared_ptr<const ModelFits> fits_;
  std::optional<ModelTest> rank_partial_;
  Index first_map_;
  Index pairs_;
  Shuffles shuffles_;
  Shuffles pilots_;
};

}  // namespace

std::vector<std::unique_ptr<SphereTests>> label_tests(const SearchDesign& design) {
  ensure(!design.differences && !design.two_sided, "one-sided label shuffles");
  const Index models = std::ssize(design.models);
  const bool exact =
      design.comparison == Comparison::spearman && design.kept.empty() && design.blocks.empty();
  const auto fits =
      exact && !design.partial ? nullptr : std::make_shared<ModelFits>(design, kept_by(design.kept, 1));
  std::vector<std::unique_ptr<SphereTests>> tests;
  if (exact) {
    const Shuffles shuffles(design.conditions(), design.shuffles, design.seed);
    tests.push_back(
        std::make_unique<ExactLabelTests>(design, ShuffleFamilies(shuffles, design.families, design.seed)));
  } else {
    tests.push_back(std::make_unique<FloatLabelTests>(design, fits, Block{0, 0, models}));
  }
  for (const Index model : sequence(design.partial ? models : 0))
    tests.push_back(std::make_unique<FloatLabelTests>(design, fits, Block{0, models + model, 1}));
  return tests;
}

}  // namespace semcortex::rsa
