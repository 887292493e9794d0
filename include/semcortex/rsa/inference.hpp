#pragma once

#include "semcortex/rsa/bootstrap.hpp"
#include "semcortex/rsa/level.hpp"
#include "semcortex/stats/classical_tests.hpp"

namespace semcortex::rsa {

/// Which test decides between two models.
enum class DifferenceTest { bootstrap, t2 };

/// The answer to one question in one cell.
struct Association {
  Vector rho;                 ///< for each subject, and then for the group's mean RDM
  Vector p;                   ///< one-sided, from label shuffles
  double q = not_a_number;    ///< of the group's p
  BootstrapSummary interval;  ///< of the group's rho; for plain questions only
  double mean_rho = not_a_number;
  stats::TestResult over_subjects;  ///< one-sided t on the subjects' Fisher z
  double q_over_subjects = not_a_number;

  [[nodiscard]] double group_rho() const { return rho[rho.size() - 1]; }
  [[nodiscard]] double group_p() const { return p[p.size() - 1]; }
  [[nodiscard]] Vector subjects_z() const { return rho.head(rho.size() - 1).unaryExpr(&stats::fisher_z); }
};

/// Model `a` less model `b` in one cell. Every test is two-sided.
struct Contrast {
  Index a = 0;
  Index b = 0;
  double difference = not_a_number;
  stats::TestResult t2;
  BootstrapSummary bootstrap;
  double p = not_a_number;  ///< from the DifferenceTest
  double q = not_a_number;
  double p_flips = not_a_number;    ///< sign flips of the subjects' differences in Fisher z
  stats::TestResult over_subjects;  ///< t on the same differences
  double q_over_subjects = not_a_number;
};

struct CellResult {
  std::vector<Association> associations;  ///< by question
  std::vector<Contrast> contrasts;        ///< by pair of models, in the order of an RDM's pairs
  NoiseCeiling ceiling;
};

/// What the pieces of a Level came to.
struct LevelMeasures {
  ConstMapOf<double> observed;             ///< cells x (questions x (subjects + 1))
  ConstMapOf<double> ceilings;             ///< cells x (lower, upper)
  std::span<const std::int64_t> at_least;  ///< questions x cells x (subjects + 1)
  ConstMapOf<float> bootstrap;             ///< samples x (cells x models)
};

/// The tests of every cell. False discovery rates are over all the cells and models of the level, for each
/// kind of question apart.
std::vector<CellResult> infer(const Level& level, const LevelMeasures& measures, const Shuffles& shuffles,
                              const SignFlips& flips, DifferenceTest decider);

/// Models x models.
Matrix compare_models(const Level& level);

/// For each row of `effects` (tests x subjects), the two-sided p of its mean.
Vector sign_flip_p(ConstMatrixRef effects, const SignFlips& flips);

}  // namespace semcortex::rsa
