#pragma once

#include <functional>
#include <memory>
#include <string>

#include "semcortex/core/records.hpp"
#include "semcortex/rsa/comparer.hpp"
#include "semcortex/rsa/searchlight.hpp"
#include "semcortex/rsa/shuffle_families.hpp"

namespace semcortex::rsa {

enum class Inference { labels, subjects };

/// Enough to relabel two models once for all the spheres, at the paper's size and the default shuffles.
inline constexpr Index room_for_shuffled_models = Index{16} << 20;

/// What one map asks.
struct MapQuestion {
  enum class Kind { model, partial, difference };

  std::string name;
  Kind kind = Kind::model;
  Index model = 0;
  Index other = 0;  ///< what a difference subtracts
  bool two_sided = false;
};

/// Everything that decides the tests of a search.
struct SearchDesign {
  std::vector<std::string> names;  ///< of the models
  std::vector<Vector> models;
  Index subjects = 1;
  Inference inference = Inference::labels;
  Comparison comparison = Comparison::spearman;
  bool partial = false;
  bool differences = false;  ///< this and `two_sided` are for inference over subjects
  bool two_sided = false;
  std::vector<KeptPairs> kept = {};  ///< for each subject; all pairs if empty
  std::vector<Index> blocks = {};    ///< for each condition, if shuffles stay within blocks
  Index shuffles = 10'000;
  bool families = true;
  std::uint64_t seed = 0;

  [[nodiscard]] Index conditions() const { return condition_count(models.at(0).size()); }

  /// Each model, then each model's partial map, then each difference.
  [[nodiscard]] std::vector<MapQuestion> maps() const;
};

/// One map's observed values in one sphere. All are NaN where it is undefined.
struct Score {
  double rho = not_a_number;
  double statistic = not_a_number;  ///< z for label shuffles, t for subjects
  double centre = 0;                ///< z = (comparison - centre) x scale
  double scale = not_a_number;
};

/// Where one map's null goes, for a range of shuffles.
struct NullSink {
  std::span<std::int64_t> at_least;  ///< for each sphere, gains the shuffles that reach its statistic
  std::span<double> null_max;        ///< for each shuffle, is raised to the largest statistic

  /// If set, is shown each shuffle's map of z or t, with its place in the range.
  std::function<void(Index, std::span<const float>)> whole_map = {};
};

/// Tests of some maps that need the same thing of each sphere. That is packed into a row, which starts with
/// a Score for each map. A shuffle's result does not depend on the range that it is part of.
class SphereTests {
 public:
  enum class Maximum { rho, z, t };

  struct Outline {
    Index maps = 0;
    Index payload_bytes = 0;  ///< of a row, after its scores
    Index shuffles = 0;
    bool exhaustive = false;
    Index family_size = 1;
    Index step = 0;  ///< ranges that start at its multiples waste no work
    Index shuffles_kept =
        0;  ///< a range of no more is prepared once, however many blocks of rows it is given
    Maximum maximum_of = Maximum::rho;
    double seconds_to_observe = 0;  ///< rough, for one sphere on one core
    double seconds_to_shuffle = 0;  ///< likewise, for one shuffle of all the maps
  };

  virtual ~SphereTests() = default;

  [[nodiscard]] const Outline& outline() const { return outline_; }
  [[nodiscard]] Index row_bytes() const { return score_bytes() + round_up(outline_.payload_bytes, 8); }
  [[nodiscard]] static const Score& score(PackedRows rows, Index row, Index map) {
    return as_records<Score>(row_of(rows, row))[map];
  }

  virtual void observe(const Sphere& sphere, std::span<std::uint8_t> row) = 0;

  /// Completes the scores of a block of observed rows.
  virtual void standardise(MapOf<std::uint8_t> /*rows*/) const {}

  /// Takes a sink for each map.
  virtual void shuffle(PackedRows rows, Block range, std::span<const NullSink> sinks) const = 0;

  /// Spheres x subjects, where the test has it.
  [[nodiscard]] virtual MatrixF subject_rho(PackedRows /*rows*/, Index /*map*/) const { return {}; }

 protected:
  using FloatRows = Eigen::Map<const MatrixF, 0, Eigen::OuterStride<>>;

  [[nodiscard]] Index score_bytes() const { return outline_.maps * Index{sizeof(Score)}; }

  /// Some columns of a payload of floats.
  [[nodiscard]] FloatRows floats(PackedRows rows, Index first, Index count) const {
    return {as_records<float>(row_of(rows, 0).subspan(score_bytes())).data() + first, rows.rows(), count,
            Eigen::OuterStride<>(rows.outerStride() / Index{sizeof(float)})};
  }

  Outline outline_;
};

/// Their maps, in order, are the design's. Throws InputError for a model that cannot be tested.
std::vector<std::unique_ptr<SphereTests>> tests_for(const SearchDesign& design);

}  // namespace semcortex::rsa
