#pragma once

#include "pipeline/plan.hpp"

// A step cannot be sized before its inputs exist. So each step's job has a small follower, which depends on
// it, learns how it ended, and checks and submits the steps that have become ready.
namespace semcortex::pipeline {

inline constexpr std::string_view task_command = "pipeline-task";
inline constexpr std::string_view follow_command = "pipeline-follow";

/// What a ready step asks of sbatch.
Words sbatch_options(const Plan& plan, const Step& step);

void submit_ready_steps(Plan& plan);

/// The plan's jobs that are still in the queue.
Words queued_jobs(const Plan& plan);

/// The bodies of a step's job and of its follower. They return exit codes.
int run_slurm_task(const io::Path& out, const std::string& step);
int follow_slurm_step(const io::Path& out, const std::string& step);

}  // namespace semcortex::pipeline
