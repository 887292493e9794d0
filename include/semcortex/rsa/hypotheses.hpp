#pragma once

#include "semcortex/rsa/inference.hpp"

namespace semcortex::rsa {

/// In `region`, model `first` fits better than `second`; or, if `equal`, both fit and neither better.
struct Hypothesis {
  Index region = 0;
  Index first = 0;
  Index second = 0;
  bool equal = false;
};

/// What a hypothesis predicts.
enum class Prediction {
  difference,
  first_remains,    ///< the first model still fits once the second is regressed out
  second_vanishes,  ///< the second does not once the first is
};

/// `empty` is the paper's "void": neither model fits the region, so there is nothing to compare.
enum class Outcome { supported, contradicted, undecided, empty };

struct Verdict {
  Index hypothesis = 0;
  Index cell = 0;
  Prediction prediction = Prediction::difference;
  bool over_subjects = false;  ///< by second-level t-tests, rather than on the group's mean RDM
  double p = not_a_number;
  double q = not_a_number;  ///< among the level's verdicts of this kind; NaN if void
  Outcome outcome = Outcome::empty;
  Outcome uncorrected = Outcome::empty;
};

/// `cells` is regions x `voxel_counts`. The residual predictions are judged if their questions were asked.
std::vector<Verdict> judge(std::span<const Hypothesis> hypotheses, const std::vector<CellResult>& cells,
                           const std::vector<Question>& questions, Index voxel_counts, double alpha);

}  // namespace semcortex::rsa
