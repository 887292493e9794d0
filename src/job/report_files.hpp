#pragma once

#include "job/state.hpp"

// The report is drawn only once its result is safe, and no fault in it fails the job. The master's alone.
namespace semcortex::job {

/// Before a result is replaced, so that no report stands beside other numbers than its own.
void withdraw_report(const Job::State& state);

/// Draws the report of the folder's result, unless it has one.
void add_missing_report(const Job::State& state);

}  // namespace semcortex::job
