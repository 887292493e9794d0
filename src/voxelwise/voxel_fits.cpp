#include "voxelwise/voxel_fits.hpp"

namespace semcortex::voxelwise {
namespace {

/// Fills a block's outputs from matrices that have a row for each usable voxel.
class UsableRows {
 public:
  UsableRows(parallel::BlockRows& rows, std::span<const Index> usable) : rows_(&rows), usable_(usable) {}

  template <class Dense>
  void put(std::string_view name, const Dense& values) const {
    using T = typename Dense::Scalar;
    MapOf<T> all = rows_->matrix<T>(name);
    for (Index row = 0; row < values.rows(); ++row) all.row(usable_[row]) = values.row(row);
  }

 private:
  parallel::BlockRows* rows_;
  std::span<const Index> usable_;
};

void set_missing(parallel::BlockRows& rows, const std::vector<parallel::Output>& outputs) {
  for (const parallel::Output& output : outputs)
    if (output.type == element_type_of<float>)
      rows.matrix<float>(output.name).setConstant(not_a_number_f);
    else
      rows.matrix<double>(output.name).setConstant(not_a_number);
}

void put_split(const UsableRows& rows, const MatrixF& split) {
  rows.put("space_r2", split);
  rows.put("space_share", encoding::shares_of(split));
}

}  // namespace

std::vector<Index> keep_usable(VoxelResponses& responses) {
  std::vector<Index> usable = encoding::usable_voxels(responses.train);
  if (std::ssize(usable) == responses.train.cols()) return usable;
  responses.train = responses.train(Eigen::all, usable).eval();
  encoding::TestResponses& test = responses.test;
  if (test.mean.size() > 0) test.mean = test.mean(Eigen::all, usable).eval();
  if (test.ceiling.size() > 0) test = {test.mean, test.ceiling(usable), test.reliable_ceiling(usable)};
  return usable;
}

VoxelFits::VoxelFits(const Problem& problem, const FitSettings& settings, std::uint64_t seed)
    : design_(&problem.design), settings_(&settings), delays_(problem.delays) {
  if (design_->test.rows() == 0) return;
  predictor_.emplace(*design_);
  if (settings.shuffles > 0) shuffles_.emplace(design_->test.rows(), settings.shuffles, seed);
}

std::vector<parallel::Output> VoxelFits::outputs() const {
  std::vector outputs{parallel::row_per_item<double>("penalty"), parallel::row_per_item<float>("cv_r")};
  const auto add = [&](bool wanted, std::initializer_list<const char*> names, const Shape& shape = {}) {
    for (const char* name : names)
      if (wanted) outputs.push_back(parallel::row_per_item<float>(name, shape));
  };
  add(settings_->keep_weights, {"weights"}, {delays_, design_->modelled_columns / delays_});
  add(settings_->keep_weights && design_->nuisance_columns() > 0, {"nuisance_weights"},
      {delays_, design_->nuisance_columns() / delays_});
  add(settings_->has_curves(), {"penalty_scores"}, {settings_->penalty_count()});
  add(predictor_.has_value(), {"r"});
  add(shuffles_.has_value(), {"p", "r_ceiling", "r_corrected"});
  add(has_several_spaces(), {"space_r2", "space_share"}, {std::ssize(design_->modelled_spaces)});
  if (settings_->band_candidates > 0)
    outputs.push_back(parallel::row_per_item<double>("space_penalty", {design_->space_count}));
  return outputs;
}

void VoxelFits::fill(parallel::BlockRows& rows, std::span<const Index> usable,
                     const VoxelResponses& responses, const encoding::Model::Fit& fit,
                     const Vector& emphasis) const {
  if (std::ssize(usable) < rows.matrix<float>("cv_r").rows()) set_missing(rows, outputs());
  if (usable.empty()) return;
  const UsableRows out(rows, usable);
  out.put("penalty", fit.penalty);
  out.put("cv_r", fit.cv_r);
  if (settings_->has_curves()) out.put("penalty_scores", fit.scores);
  if (settings_->keep_weights) out.put("weights", fit.weights.leftCols(design_->modelled_columns));
  if (settings_->keep_weights && design_->nuisance_columns() > 0)
    out.put("nuisance_weights",
            MatrixF(fit.weights.rightCols(design_->nuisance_columns()) *
                    Eigen::Map<const VectorF>(design_->nuisance_scales.data(), design_->nuisance_columns())
                        .asDiagonal()));
  if (settings_->band_candidates > 0)
    out.put("space_penalty", Matrix(fit.penalty * emphasis.cwiseInverse().transpose()));
  if (!predictor_) return has_several_spaces() ? put_split(out, fit.cv_split) : void();

  const encoding::TestResponses& test = responses.test;
  const std::vector<MatrixF> parts = predictor_->parts(fit.weights);
  const MatrixF predicted = encoding::sum_of(parts);
  const VectorF r = encoding::column_correlations(predicted, test.mean);
  out.put("r", r);
  if (has_several_spaces()) put_split(out, encoding::split_r_squared(parts, test.mean));
  if (!shuffles_) return;
  out.put("p", VectorF(r.array().isNaN().select(r, shuffles_->p_values(predicted, test.mean))));
  out.put("r_ceiling", test.ceiling);
  out.put("r_corrected", VectorF(r.cwiseQuotient(test.reliable_ceiling)));
}

}  // namespace semcortex::voxelwise
