#pragma once

#include <functional>

#include "pipeline/plan.hpp"

// How steps move from waiting to finished, on Slurm and on one machine alike.
namespace semcortex::pipeline {

/// Looks at each waiting step. It is cancelled if one that it reads has failed. If all those have finished,
/// it is found to be finished too, or else checked and made ready.
void prepare(Plan& plan);

/// Gives each step to `start` as it becomes ready, and saves the plan.
void advance(Plan& plan, const std::function<void(Step&)>& start);

/// Runs one task behind `launcher`, copies its output to its log, and records how it went.
Record run_task(const Plan& plan, const Step& step, const Task& task, Words launcher, bool echo);

void mark_failed(const Plan& plan, Step& step, const Task& task, const Record& record);

/// Marks the step as failed if `work` throws.
void attempt(Step& step, const std::function<void()>& work);

/// A line for each step, with the reason for any that is not finished.
std::string status_of(const Plan& plan);

int exit_code_of(const Plan& plan);

}  // namespace semcortex::pipeline
