#include "semcortex/voxelwise/fitting.hpp"

#include <map>

#include "voxelwise/voxel_fits.hpp"

namespace semcortex::voxelwise {
namespace {

/// Enough voxels for efficient products, in about 16 MB of responses or weights.
Index voxels_per_block(Index samples, Index columns) {
  return std::clamp<Index>((Index{1} << 22) / std::max(samples, columns / 4) / 32 * 32, 96, 768);
}

/// Whether preparing the model takes long enough to be worth stages of its own.
bool is_shared_out(const encoding::ProblemSize& size) {
  return encoding::sample_count(size.folds) >= 2000 && encoding::cheaper_form(size) == encoding::Form::dual;
}

std::vector<parallel::Output> piece_outputs() { return {parallel::row_per_item<std::uint8_t>("bytes")}; }

/// Deals the pieces across the ranks, and returns their file.
io::Path make_in_stage(job::Job& job, const std::string& name, const std::vector<Index>& piece_bytes,
                       const encoding::PieceFiller& fill) {
  const encoding::Runs pieces = encoding::runs_of_lengths(piece_bytes);
  return job
      .run({.name = name,
            .unit = "bytes",
            .items = encoding::sample_count(pieces),
            .block_starts = encoding::first_rows_of(pieces),
            .outputs = piece_outputs(),
            .compute = [&](Block piece, parallel::BlockRows& rows) { fill(piece.index, rows.bytes(0)); }})
      .file();
}

encoding::Pieces view_of(const io::Path& file) {
  const auto rows = std::make_shared<parallel::StageRows>(file, piece_outputs());
  return {rows, std::as_bytes(rows->values<std::uint8_t>("bytes"))};
}

/// A voxel's penalty is chosen while it is fitted, unless the choice depends on other voxels or on other
/// decompositions. Then each candidate scores all voxels first, and afterwards fits those that chose it.
class Fitter {
 public:
  Fitter(job::Job& job, const Problem& problem, const FitSettings& settings)
      : job_(job),
        problem_(problem),
        settings_(settings),
        size_{problem.design.columns(), settings.folds_of(problem.runs), settings.penalty_count(),
              problem.voxels},
        candidates_(settings.band_candidates > 0
                        ? encoding::emphasis_candidates(problem.design, settings.band_candidates)
                        : Matrix::Ones(1, problem.design.space_count)),
        fits_(problem, settings, job.seed()) {}

  parallel::StageRows run() {
    if (candidates_.rows() == 1 && (!settings_.shared_penalty || settings_.penalty_count() == 1))
      return fit(0, sequence(problem_.voxels));
    choices_.emplace(problem_.voxels);
    for (Index candidate = 0; candidate < candidates_.rows(); ++candidate) search(candidate);
    if (settings_.shared_penalty && encoding::Model::splits_predictions(problem_.design))
      for (Index voxel = 0; voxel < problem_.voxels && chosen_for_all_.empty(); ++voxel)
        if (const double penalty = (*choices_)[voxel].penalty; penalty > 0) chosen_for_all_ = {penalty};
    std::vector<Part> parts;
    for (Index candidate = 0; candidate < candidates_.rows(); ++candidate) {
      std::vector<Index> voxels = choices_->voxels_of(candidate);
      if (voxels.empty()) continue;
      const parallel::StageRows rows = fit(candidate, voxels);
      if (std::ssize(voxels) == problem_.voxels) return rows;
      parts.push_back({std::move(voxels), rows.file()});
    }
    return gather(parts);
  }

  /// A stage, as only a rank that has fitted voxels knows the default grid without further work.
  std::vector<double> grid() {
    if (!settings_.penalties.empty() || !settings_.has_curves()) return settings_.penalties;
    if (!searched_grid_.empty()) return searched_grid_;
    const parallel::StageRows rows =
        job_.run({.name = stage_name("grid", 0),
                  .unit = "grids",
                  .items = 1,
                  .outputs = {parallel::row_per_item<double>("grid", {settings_.penalty_count()})},
                  .compute = [&](Block, parallel::BlockRows& out) {
                    std::ranges::copy(validating_model_of(0).penalties(), out.values<double>("grid").begin());
                  }});
    return {rows.values<double>("grid").begin(), rows.values<double>("grid").end()};
  }

 private:
  struct Part {
    std::vector<Index> voxels;
    io::Path file;
  };

  [[nodiscard]] std::string stage_name(const std::string& step, Index candidate) const {
    const bool numbered = candidates_.rows() > 1 && candidate >= 0;
    return problem_.name + step + (numbered ? fmt::format("-{}", candidate + 1) : "");
  }

  [[nodiscard]] parallel::Stage stage(const std::string& step, Index candidate, Index items) const {
    return {.name = stage_name(step, candidate),
            .unit = "voxels",
            .items = items,
            .block_size = voxels_per_block(problem_.design.train.rows(), size_.columns),
            .compute = {}};
  }

  /// A candidate's second model views the files of its first.
  encoding::Workshop workshop_of(Index candidate) {
    if (!is_shared_out(size_)) return encoding::make_here;
    return [this, candidate](const std::string& step, const std::vector<Index>& piece_bytes,
                             const encoding::PieceFiller& fill) {
      const std::string name = stage_name(step, candidate);
      if (!prepared_.contains(name)) prepared_[name] = make_in_stage(job_, name, piece_bytes, fill);
      return view_of(prepared_[name]);
    };
  }

  /// A model that is shared out takes all ranks to make, so it cannot wait until a block needs it.
  void prepare(Index candidate) {
    if (is_shared_out(size_)) validating_model_of(candidate);
  }

  /// Made when a rank first needs it, so that a finished stage costs nothing on resuming.
  encoding::Model& model_of(Index candidate) {
    if (!model_ || modelled_candidate_ != candidate) {
      model_.reset();
      model_.emplace(problem_.design, candidates_.row(candidate).transpose(), size_, workshop_of(candidate));
    }
    modelled_candidate_ = candidate;
    return *model_;
  }

  /// With its folds prepared for the whole grid or, which halves their work, for the one penalty of all
  /// voxels.
  encoding::Model& validating_model_of(Index candidate) {
    encoding::Model& model = model_of(candidate);
    if (!chosen_for_all_.empty() && model.penalties() != chosen_for_all_)
      model.set_penalties(chosen_for_all_, "chosen-");
    if (model.penalties().empty())
      model.set_penalties(settings_.penalties.empty() ? encoding::default_penalties(model.eigenvalues())
                                                      : settings_.penalties);
    return model;
  }

  void search(Index candidate) {
    prepare(candidate);
    const Shape grid{settings_.penalty_count()};
    parallel::Stage scoring = stage("score", candidate, problem_.voxels);
    scoring.outputs = {parallel::row_per_item<double>("score", grid),
                       parallel::row_per_item<double>("r", grid),
                       parallel::row_per_block<double>("penalties", grid)};
    scoring.compute = [&](Block block, parallel::BlockRows& rows) { score_block(candidate, block, rows); };
    const parallel::StageRows rows = job_.run(scoring);
    const auto penalties = rows.values<double>("penalties").first(settings_.penalty_count());
    searched_grid_.assign(penalties.begin(), penalties.end());
    choices_->consider(candidate, searched_grid_, rows.matrix<double>("score"), rows.matrix<double>("r"),
                       settings_.shared_penalty);
    if (settings_.has_curves()) curves_ = rows.matrix<double>("score").cast<float>();
  }

  void score_block(Index candidate, Block block, parallel::BlockRows& rows) {
    const encoding::Model& model = validating_model_of(candidate);
    std::ranges::copy(model.penalties(), rows.values<double>("penalties").begin());
    std::vector<Index> voxels(block.count);
    std::iota(voxels.begin(), voxels.end(), block.first);
    VoxelResponses responses = problem_.responses(voxels);
    const std::vector<Index> usable = keep_usable(responses);
    MapOf<double> score = rows.matrix<double>("score");
    score.setConstant(not_a_number);
    if (usable.empty()) return;
    const encoding::FoldScores scores = model.scores(responses.train);
    score(usable, Eigen::all) = encoding::scores_by(settings_.score, scores).transpose();
    rows.matrix<double>("r")(usable, Eigen::all) = scores.r.transpose();
  }

  parallel::StageRows fit(Index candidate, const std::vector<Index>& voxels) {
    prepare(candidate);
    parallel::Stage fitting = stage("fit", candidate, std::ssize(voxels));
    fitting.outputs = fits_.outputs();
    fitting.may_become_result = problem_.name.empty() && std::ssize(voxels) == problem_.voxels;
    fitting.compute = [&](Block block, parallel::BlockRows& rows) {
      const auto own = std::span(voxels).subspan(block.first, block.count);
      VoxelResponses responses = problem_.responses(own);
      const std::vector<Index> usable = keep_usable(responses);
      const encoding::Model::Fit fitted =
          usable.empty() ? encoding::Model::Fit() : fit_usable(candidate, responses.train, own, usable);
      fits_.fill(rows, usable, responses, fitted, candidates_.row(candidate).transpose());
    };
    return job_.run(fitting);
  }

  encoding::Model::Fit fit_usable(Index candidate, const MatrixF& train, std::span<const Index> voxels,
                                  std::span<const Index> usable) {
    if (!choices_) return validating_model_of(candidate).fit(train, settings_.score);
    encoding::Model::Fit fitted{{}, Vector(train.cols()), VectorF(train.cols()), {}};
    for (Index column = 0; column < train.cols(); ++column) {
      const encoding::BestChoices::Choice& choice = (*choices_)[voxels[usable[column]]];
      fitted.penalty[column] = choice.penalty;
      fitted.cv_r[column] = static_cast<float>(choice.r);
    }
    if (encoding::Model::splits_predictions(problem_.design))
      fitted = validating_model_of(candidate).fit_with(train, fitted.penalty);
    else
      fitted.weights = model_of(candidate).weights(train, values_of(fitted.penalty));
    if (settings_.has_curves()) fitted.scores = curves_(voxels, Eigen::all)(usable, Eigen::all);
    return fitted;
  }

  /// Puts the candidates' rows back into the voxels' order.
  parallel::StageRows gather(const std::vector<Part>& parts) {
    model_.reset();
    parallel::Stage gathering = stage("gather", -1, problem_.voxels);
    gathering.outputs = fits_.outputs();
    gathering.may_become_result = problem_.name.empty();
    gathering.compute = [&](Block block, parallel::BlockRows& rows) {
      for (const Part& part : parts) copy_part(part, gathering.outputs, block, rows);
    };
    return job_.run(gathering);
  }

  static void copy_part(const Part& part, const std::vector<parallel::Output>& outputs, Block block,
                        parallel::BlockRows& rows) {
    const Index first = std::ranges::lower_bound(part.voxels, block.first) - part.voxels.begin();
    const Index count = std::ranges::lower_bound(part.voxels, block.end()) - part.voxels.begin() - first;
    if (count == 0) return;
    const io::Hdf5File file = io::Hdf5File::open(part.file);
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      const std::string& name = outputs[output].name;
      const std::span<std::byte> all = rows.bytes(output);
      const Index row_bytes = std::ssize(all) / block.count;
      parallel::Bytes read(count * row_bytes);
      file.read_bytes(name, io::Slab::rows(file.shape(name), first, count), outputs[output].type, read);
      for (Index row = 0; row < count; ++row)
        std::copy_n(&read[row * row_bytes], row_bytes,
                    &all[(part.voxels[first + row] - block.first) * row_bytes]);
    }
  }

  job::Job& job_;
  const Problem& problem_;
  const FitSettings& settings_;
  encoding::ProblemSize size_;
  Matrix candidates_;
  VoxelFits fits_;
  std::optional<encoding::BestChoices> choices_;
  std::vector<double> searched_grid_;
  std::vector<double> chosen_for_all_;  ///< One penalty, or none.
  MatrixF curves_;
  std::map<std::string, io::Path> prepared_;
  std::optional<encoding::Model> model_;
  Index modelled_candidate_ = 0;
};

Problem without_fold(const Problem& problem, const encoding::Runs& folds, const Block& fold) {
  std::vector<Index> lengths;
  for (const Block& other : folds)
    if (other.index != fold.index) lengths.push_back(other.count);
  const auto responses = [&problem, fold](std::span<const Index> voxels) {
    const MatrixF all = problem.responses(voxels).train;
    return VoxelResponses{encoding::without_rows(all, fold), {encoding::rows_in(all, fold), {}, {}}};
  };
  return {fmt::format("{}nested-{}-", problem.name, fold.index + 1),
          encoding::holding_out(problem.design, fold),
          problem.delays,
          encoding::runs_of_lengths(lengths),
          problem.voxels,
          responses};
}

}  // namespace

Fits fit_voxels(job::Job& job, const Problem& problem, const FitSettings& settings) {
  Fitter fitter(job, problem, settings);
  return {fitter.run(), fitter.grid()};
}

VectorF nested_cv_r(job::Job& job, const Problem& problem, FitSettings settings) {
  const encoding::Runs folds = settings.folds_of(problem.runs);
  settings.folds = 0;
  settings.shuffles = 0;
  settings.keep_weights = false;
  settings.keep_scores = false;
  std::vector<VectorF> fold_r;
  VectorF missing;
  for (const Block& fold : folds) {
    const parallel::StageRows rows = fit_voxels(job, without_fold(problem, folds, fold), settings).rows;
    fold_r.emplace_back(rows.matrix<float>("r"));
    missing = 0 * rows.matrix<float>("cv_r");
  }
  return encoding::mean_over_folds(fold_r) + missing;
}

job::Needs needs_of_fit(const Experiment& experiment, const FitSettings& settings) {
  Index features = 0;
  for (const encoding::FeatureSpace& space : experiment.spaces) features += space.train.cols();
  const Index columns = features * std::ssize(experiment.delays);
  const Index samples = experiment.samples();
  const encoding::ProblemSize size{columns, settings.folds_of(experiment.training.runs),
                                   settings.penalty_count(), experiment.voxels()};
  const Index block = std::min(voxels_per_block(samples, columns), experiment.voxels());
  const Index spaces = std::ssize(experiment.spaces);
  const Index for_parts = spaces > 1 ? 4 * samples * (spaces * std::min(samples, columns) + 20 * block) : 0;
  const Index side = std::min(samples, columns);
  const Index copies = settings.band_candidates > 0 ? 2 : 1;
  const Index models = std::max<Index>(settings.band_candidates, 1);
  return {
      .memory_per_rank = encoding::solver_bytes(size) + 8 * samples * features + for_parts +
                         16 * block * (experiment.stored_rows() + columns),
      .disk = Responses::disk_bytes(experiment) +
              (is_shared_out(size) ? models * encoding::solver_bytes(size) / 2 : 0) +
              experiment.voxels() *
                  (4 * copies * (settings.keep_weights ? columns : 0) + 16 * size.penalties * models),
      .core_seconds =
          (2.5e-10 * side * side * side + 7e-11 * samples * (side + columns) * experiment.voxels()) * models};
}

}  // namespace semcortex::voxelwise
