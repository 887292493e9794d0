#pragma once

#include "semcortex/job/job.hpp"

namespace semcortex::mapping {

/// Unlike pieces of work, each giving a matrix, that are dealt across the ranks as one stage.
class Tasks {
 public:
  /// Valid once its tasks have run, and for as long as this handle lives.
  class Answer {
   public:
    Answer() = default;
    ConstMapOf<float> operator*() const {
      return {stage_->values<float>("values").data() + first_, rows_, columns_};
    }

   private:
    friend class Tasks;
    std::shared_ptr<const parallel::StageRows> stage_;
    Index first_ = 0;
    Index rows_ = 0;
    Index columns_ = 0;
  };

  /// Tasks are dealt in this order, so add the longest first.
  Answer add(Index rows, Index columns, std::function<MatrixF()> work);

  void run(job::Job& job, const std::string& name);

 private:
  std::shared_ptr<parallel::StageRows> stage_ = std::make_shared<parallel::StageRows>();
  std::vector<std::function<MatrixF()>> work_;
  std::vector<Index> starts_;
  Index values_ = 0;
};

}  // namespace semcortex::mapping
