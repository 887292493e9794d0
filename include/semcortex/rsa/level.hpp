#pragma once

#include <optional>

#include "semcortex/rsa/model_test.hpp"
#include "semcortex/rsa/noise_ceiling.hpp"
#include "semcortex/rsa/rank_null.hpp"

namespace semcortex::rsa {

/// One thing to ask of every brain RDM.
struct Question {
  enum class Kind {
    plain,
    partial,   ///< with all the other models held constant
    residual,  ///< the model against what is left of the brain after regressing it on `removed`
  };
  Kind kind = Kind::plain;
  Index model = 0;
  Index removed = -1;

  bool operator==(const Question&) const = default;
};

/// The plain questions come first, in the models' order.
std::vector<Question> list_questions(Index models, bool partial, bool residuals);

/// The RDMs of one level (items or classes). A cell is one region at one number of voxels.
struct LevelRdms {
  ConstMapOf<double> brains;  ///< subjects x (cells x pairs)
  std::vector<Vector> models;
  /// Which are 1 - r. The residual analysis takes Fisher's z of those.
  bool brains_are_correlations = false;
  std::vector<bool> models_are_correlations;

  [[nodiscard]] Index subjects() const { return brains.rows(); }
  [[nodiscard]] Index pairs() const { return models.front().size(); }
  [[nodiscard]] Index cells() const { return brains.cols() / pairs(); }
  [[nodiscard]] auto of_cell(Index cell) const { return brains.middleCols(cell * pairs(), pairs()); }

  /// A row for each subject, and then their mean.
  [[nodiscard]] Matrix with_group(Index cell) const;
};

/// Some shuffles of one question in some cells.
struct ShuffleTask {
  Index question = 0;
  Block cells;
  Block shuffles;
};

/// The costly parts of a region analysis, in pieces that can be computed in any order.
class Level {
 public:
  Level(LevelRdms rdms, Comparison how, std::vector<Question> questions);

  [[nodiscard]] const LevelRdms& rdms() const { return rdms_; }
  [[nodiscard]] const Comparer& comparer() const { return comparer_; }
  [[nodiscard]] const std::vector<Question>& questions() const { return questions_; }

  /// Questions x (subjects, then the group).
  [[nodiscard]] Matrix observe(Index cell) const;

  /// Tasks that cover every question, cell and shuffle. Each takes a fraction of a second and tens of
  /// megabytes.
  [[nodiscard]] std::vector<ShuffleTask> shuffle_tasks(Index shuffles) const;

  /// Adds to `at_least`, which is questions x cells x (subjects + 1), the task's shuffles that reach the
  /// observed value. Tasks in a row for the same cells share their preparation.
  void tally(const ShuffleTask& task, const Shuffles& shuffles, std::span<std::int64_t> at_least);

  /// Cells x (models x `count`): the group's comparisons under so many of the shuffles, evenly spread.
  [[nodiscard]] MatrixF group_null(Block cells, const Shuffles& shuffles, Index count) const;

  /// Samples x (cells x models): the group's comparisons in those bootstrap samples.
  [[nodiscard]] MatrixF resample(Block samples, std::uint64_t seed) const;

 private:
  /// Brains that are ready for shuffles: as exact ranks, or as rows for a float product.
  struct Ready {
    Index first_cell = -1;
    Question question;
    std::optional<RankedRdms> ranks;
    MatrixF rows;
  };

  /// Likewise the model of one question.
  struct ReadyModel {
    Index question = -1;
    std::optional<ModelTest> test;
    std::optional<RankedRdms> ranks;
  };

  [[nodiscard]] ModelTest test_for(const Question& question, Comparison how) const;
  [[nodiscard]] Matrix brains_for(const Question& question, Index cell) const;
  void make_model_ready(Index question);
  void make_ready(Question question, Block cells);

  LevelRdms rdms_;
  Comparer comparer_;
  std::vector<Question> questions_;
  std::vector<ModelTest> tests_;
  Ready ready_;
  ReadyModel ready_model_;
};

}  // namespace semcortex::rsa
