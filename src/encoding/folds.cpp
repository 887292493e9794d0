#include "encoding/folds.hpp"

namespace semcortex::encoding {

FoldScorer::FoldScorer(ConstMatrixRefF held_out_responses, Index folds)
    : samples_(static_cast<double>(held_out_responses.rows())),
      folds_(static_cast<double>(folds)),
      mean_(column_sums(held_out_responses) / samples_) {
  const Row squares = column_dots(held_out_responses, held_out_responses);
  spread_ = squares - samples_ * mean_.square();
  spread_ = (spread_ > 1e-6 * squares).select(spread_, 0.0);
}

void FoldScorer::add(const PredictionSums& sums, double magnified_by, Index penalty,
                     FoldScores& scores) const {
  scores.gain.row(penalty).array() +=
      (2 * sums.p_times_y - sums.p_squared * (1 / magnified_by)) * (1 / (magnified_by * samples_ * folds_));
  const Row spread = sums.p_squared - sums.p.square() * (1 / samples_);
  const Row r = (sums.p_times_y - sums.p * mean_) / ((spread * spread_).sqrt() * folds_);
  scores.r.row(penalty).array() += (spread > 1e-5 * sums.p_squared && spread_ > 0).select(r, 0.0);
}

std::unique_ptr<CrossValidator> make_cross_validator(const numeric::Spectrum& spectrum, Form form,
                                                     const Runs& folds, std::span<const double> penalties,
                                                     const Workshop& workshop) {
  return form == Form::dual ? dual_validator(spectrum, folds, penalties, workshop)
                            : primal_validator(spectrum, folds, penalties);
}

}  // namespace semcortex::encoding
