#include "mapping/tasks.hpp"

namespace semcortex::mapping {

Tasks::Answer Tasks::add(Index rows, Index columns, std::function<MatrixF()> work) {
  Answer answer;
  answer.stage_ = stage_;
  answer.first_ = values_;
  answer.rows_ = rows;
  answer.columns_ = columns;
  work_.push_back(std::move(work));
  starts_.push_back(values_);
  values_ += rows * columns;
  return answer;
}

void Tasks::run(job::Job& job, const std::string& name) {
  if (work_.empty()) return;
  const auto compute = [&](Block block, parallel::BlockRows& rows) {
    const MatrixF answer = work_[block.index]();
    ensure(answer.size() == block.count, "a task's answer to have the size that was announced");
    std::ranges::copy(values_of(answer), rows.values<float>("values").begin());
  };
  *stage_ = job.run({.name = name,
                     .unit = "values",
                     .items = values_,
                     .block_starts = starts_,
                     .outputs = {parallel::row_per_item<float>("values")},
                     .compute = compute});
}

}  // namespace semcortex::mapping
