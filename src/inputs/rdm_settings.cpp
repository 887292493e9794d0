#include "semcortex/inputs/rdm_settings.hpp"

namespace semcortex::inputs {

void RdmSettings::define(cli::Options& options) {
  options.analysis("distance", distance, "The distance between two brain patterns.");
  options.analysis("noise", noise,
                   "The noise that mahalanobis (shrunk by default) and crossnobis (none) divide by.");
  options.analysis("comparison", comparison, "How a brain's RDM is compared with a model's.");
}

void RdmSettings::check(bool partial) const {
  if (noise && !rsa::needs_runs(distance))
    throw InputError("--noise needs --distance mahalanobis or crossnobis");
  if (partial && !rsa::is_dot_product(comparison))
    throw InputError(
        "--partial cannot use Kendall's tau\nUse --comparison spearman for a partial rank correlation.");
}

}  // namespace semcortex::inputs
