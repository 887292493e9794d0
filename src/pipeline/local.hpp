#pragma once

#include "pipeline/plan.hpp"

namespace semcortex::pipeline {

Index usable_cores();

/// Runs the steps one after another on this machine.
void run_locally(Plan& plan);

Index local_ranks(const Site& site, const Needs& needs);

}  // namespace semcortex::pipeline
