#pragma once

#include <optional>

#include "semcortex/rsa/model_test.hpp"
#include "semcortex/rsa/sphere_tests.hpp"

// What the tests by label shuffles and those by sign flips share.
namespace semcortex::rsa {

/// A design's models over one set of pairs. A cosine between dissimilarities is far above zero by chance, so
/// it is shown, but what is tested is its centred form: Pearson's r, whitened or not.
class ModelFits {
 public:
  ModelFits(const SearchDesign& design, const KeptPairs& kept);

  /// For each model, and then for each model's partial map.
  [[nodiscard]] const ModelTest& test(Index map) const { return tests_[map]; }
  [[nodiscard]] Vector prepare(std::span<const double> rdm) const {
    return tests_[0].comparer().prepare(rdm);
  }

  /// Where the comparison is a cosine, puts each model's in place of the tested value.
  void show_cosines(std::span<const double> rdm, std::span<double> of_models) const;

 private:
  std::vector<ModelTest> tests_;
  std::optional<Comparer> cosine_;
  std::vector<Vector> cosine_models_;
};

/// A member or a function of one map's scores, for each row.
template <class Field>
VectorF score_column(PackedRows rows, Index map, Field field) {
  VectorF values(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row)
    values[row] = static_cast<float>(std::invoke(field, SphereTests::score(rows, row, map)));
  return values;
}

/// Adds whole maps of shuffled statistics to a sink.
class MapCounter {
 public:
  /// A shuffle counts where it reaches `to_reach`: in magnitude, if the test is two-sided.
  MapCounter(const NullSink& sink, VectorF to_reach, bool two_sided);

  void add(Index place, std::span<const float> map);
  void finish() const;

 private:
  const NullSink* sink_;
  VectorF to_reach_;
  bool two_sided_;
  std::vector<std::int32_t> counts_;
};

std::vector<std::unique_ptr<SphereTests>> label_tests(const SearchDesign& design);
std::unique_ptr<SphereTests> subject_tests(const SearchDesign& design);

/// Rough times on one core, for each pair of conditions.
inline constexpr double seconds_to_rank = 8e-9;
inline constexpr double seconds_for_kendall = 1.2e-8;

}  // namespace semcortex::rsa
