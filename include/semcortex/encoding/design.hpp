#pragma once

#include <string>
#include <vector>

#include "semcortex/core/matrix.hpp"
#include "semcortex/encoding/runs.hpp"

namespace semcortex::encoding {

/// One description of the stimuli, before delays.
struct FeatureSpace {
  std::string name;
  std::vector<std::string> feature_names;
  Matrix train;  ///< Samples x features.
  Matrix test;   ///< No rows without test data.
  bool nuisance = false;
  Vector scale = {};  ///< What each feature has been multiplied by; empty if none has.
};

/// Makes the units of nuisance features irrelevant. Ridge would shrink one in small units, and leave its
/// variance to the features that go with it. A few are scaled so as to be hardly penalised, and very many so
/// that together they weigh as much as the modelled features.
/// They are centred too.
void scale_nuisance(std::span<FeatureSpace> spaces);

/// Delays pad each run with zeros, which would be wild outliers in a modelled feature that is never zero and
/// whose mean is over two standard deviations from it. Others keep zero as their value for an absent
/// stimulus.
void centre_features_far_from_zero(std::span<FeatureSpace> spaces);

/// The regressors. The modelled columns come first, as delays x features with the spaces side by side;
/// the nuisance columns follow in the same arrangement.
struct Design {
  Matrix train;
  Matrix test;
  std::vector<Index> space_of_column;
  std::vector<Index> modelled_spaces;
  Index space_count = 0;
  Index modelled_columns = 0;
  std::vector<float> nuisance_scales =
      {};  ///< Turns the nuisance columns' weights into the features' own units.

  [[nodiscard]] Index columns() const { return train.cols(); }
  [[nodiscard]] Index nuisance_columns() const { return columns() - modelled_columns; }
  [[nodiscard]] std::vector<Index> columns_of(Index space) const;
};

/// Row t holds the features of row t - delay of the same run, and zeros where there is no such row.
Matrix delayed(ConstMatrixRef features, const Runs& runs, Index delay);

/// The delays, in samples, that span 4 to 8 s.
std::vector<Index> haemodynamic_delays(double tr_seconds);

/// Delays the features within runs, then centres all rows on the mean of the training rows.
Design make_design(std::span<const FeatureSpace> spaces, std::span<const Index> delays, const Runs& runs,
                   const Runs& test_runs);

/// The design whose test rows are one fold of the training rows, and whose training rows are the others.
Design holding_out(const Design& design, const Block& fold);

template <class T>
MatrixOf<T> without_rows(const MatrixOf<T>& series, const Block& fold) {
  MatrixOf<T> rest(series.rows() - fold.count, series.cols());
  rest.topRows(fold.first) = series.topRows(fold.first);
  rest.bottomRows(series.rows() - fold.end()) = series.bottomRows(series.rows() - fold.end());
  return rest;
}

}  // namespace semcortex::encoding
