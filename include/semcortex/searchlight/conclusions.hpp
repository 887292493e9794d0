#pragma once

#include "semcortex/job/result.hpp"

namespace semcortex::searchlight {

/// Adds the p-values, clusters, images, tables and findings. It reads only what `Search::record` put in the
/// result, so one run and merged shards end in the same way.
void conclude(job::Result& result);

}  // namespace semcortex::searchlight
