#pragma once

#include "pipeline/plan.hpp"

namespace semcortex::pipeline {

/// Every way to pick one value for each key. Values are on repeated lines or, unless they name files, between
/// commas.
std::vector<KeyValues> combinations(const std::string& command, const KeyValues& lines);

/// Such as radius-mm=6,distance=cosine. It does not change when other values join the sweep.
std::string folder_name(const KeyValues& choice);

/// One row for each task: its settings, its folder, and the headline numbers of its summary.
void write_sweep_table(const Plan& plan, const Step& sweep);

}  // namespace semcortex::pipeline
