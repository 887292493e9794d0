// Each subject's Fisher z, tested by a one-sample t under sign flips.
#include "rsa/sphere_test_parts.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/stats/classical_tests.hpp"

namespace semcortex::rsa {
namespace {

/// Scales the effects so that their signed sum is their cosine with the signs. They become multiples of
/// 2^-23, whose sums up to 2 are exact in a float in any order, so flips that tie do so on every CPU.
VectorF exact_shares(const Vector& effects) {
  constexpr double grain = 0x1p-23;
  const double length = std::sqrt(static_cast<double>(effects.size())) * effects.norm();
  if (length == 0) return VectorF::Zero(effects.size());
  return effects.unaryExpr([&](double effect) { return std::round(effect / length / grain) * grain; })
      .cast<float>();
}

/// Flips leave the sum of squares alone, so t is a function of that cosine. It stays finite where all the
/// subjects are alike.
void cosines_to_t(std::span<float> values, Index subjects) {
  const auto freedom = static_cast<float>(subjects - 1);
  for (float& value : values) {
    const float rest = (1 - value) * (1 + value);
    value *= std::sqrt(freedom / (rest < 1e-5F ? 1e-5F : rest));
  }
}

/// A row's payload is maps x subjects of shares, and then the same of comparisons.
class SubjectTests : public SphereTests {
 public:
  explicit SubjectTests(const SearchDesign& design)
      : maps_(design.maps()),
        subjects_(design.subjects),
        flips_(design.subjects, design.shuffles, design.seed),
        tested_(subjects_, std::ssize(maps_)),
        shown_(tested_.rows(), tested_.cols()) {
    if (design.kept.empty()) fits_.emplace_back(design, KeptPairs());
    for (const KeptPairs& kept : design.kept) fits_.emplace_back(design, kept);
    const auto maps = static_cast<double>(maps_.size());
    const double each_pair = (uses_ranks(design.comparison) ? seconds_to_rank : 2e-9) +
                             maps * (is_dot_product(design.comparison) ? 5e-10 : 2 * seconds_for_kendall);
    outline_ = {.maps = std::ssize(maps_),
                .payload_bytes = 2 * tested_.size() * Index{sizeof(float)},
                .shuffles = flips_.count(),
                .exhaustive = flips_.exhaustive(),
                .step = 32,
                .maximum_of = Maximum::t,
                .seconds_to_observe = static_cast<double>(subjects_ * design.models[0].size()) * each_pair,
                .seconds_to_shuffle = maps * 3e-9};
  }

  void observe(const Sphere& sphere, std::span<std::uint8_t> row) override {
    for (Index subject = 0; subject < subjects_; ++subject)
      compare(subject, row_of(sphere.subjects, subject));
    MapOf<float> payload(as_records<float>(row.subspan(score_bytes())).data(), 2 * outline_.maps, subjects_);
    for (Index map = 0; map < outline_.maps; ++map) {
      const MapQuestion& asked = maps_[map];
      const bool difference = asked.kind == MapQuestion::Kind::difference;
      if (difference) shown_.col(map) = shown_.col(asked.model) - shown_.col(asked.other);
      payload.row(map) = exact_shares(
          difference ? Vector(z_of(shown_, asked.model) - z_of(shown_, asked.other)) : z_of(tested_, map));
      payload.row(outline_.maps + map) = shown_.col(map).cast<float>();
      float t = payload.row(map).sum();
      cosines_to_t(std::span(&t, 1), subjects_);
      as_records<Score>(row)[map] = std::isnan(t) ? Score() : Score{shown_.col(map).mean(), t};
    }
  }

  void shuffle(PackedRows rows, Block range, std::span<const NullSink> sinks) const override {
    for (Index map = 0; map < outline_.maps; ++map) {
      MapCounter counter(sinks[map], score_column(rows, map, &Score::statistic), maps_[map].two_sided);
      for (Index index = 0; index * outline_.step < range.count; ++index) {
        const Block part = block_at(index, outline_.step, range.count);
        t_.resize(part.count, rows.rows());
        numeric::multiply(signs({0, range.first + part.first, part.count}),
                          floats(rows, map * subjects_, subjects_), t_, {.transpose_b = true});
        for (Index i = 0; i < part.count; ++i) {
          cosines_to_t(row_of(t_, i), subjects_);
          counter.add(part.first + i, row_of(t_, i));
        }
      }
      counter.finish();
    }
  }

  [[nodiscard]] MatrixF subject_rho(PackedRows rows, Index map) const override {
    return floats(rows, (outline_.maps + map) * subjects_, subjects_);
  }

 private:
  static Vector z_of(const Matrix& comparisons, Index map) {
    return comparisons.col(map).unaryExpr(&stats::fisher_z);
  }

  void compare(Index subject, std::span<const double> rdm) {
    const ModelFits& fits = fits_[fits_.size() == 1 ? 0 : subject];
    const Vector prepared = fits.prepare(rdm);
    for (Index map = 0; map < outline_.maps && maps_[map].kind != MapQuestion::Kind::difference; ++map) {
      const ModelTest& test = fits.test(map);
      const bool partial = maps_[map].kind == MapQuestion::Kind::partial;
      shown_(subject, map) = tested_(subject, map) =
          partial ? test.observed(test.brain_side(prepared)) : test.observed(prepared);
    }
    fits.show_cosines(rdm, row_of(shown_, subject));
  }

  [[nodiscard]] MatrixF signs(Block flips) const {
    Matrix all(flips.count, subjects_);
    for (Index i = 0; i < flips.count; ++i) flips_.fill(flips.first + i, row_of(all, i));
    return all.cast<float>();
  }

  std::vector<MapQuestion> maps_;
  Index subjects_;
  SignFlips flips_;
  std::vector<ModelFits> fits_;  // One for all the subjects, or one each.
  Matrix tested_;                // Subjects x maps.
  Matrix shown_;
  mutable MatrixF t_;
};

}  // namespace

std::unique_ptr<SphereTests> subject_tests(const SearchDesign& design) {
  return std::make_unique<SubjectTests>(design);
}

}  // namespace semcortex::rsa
