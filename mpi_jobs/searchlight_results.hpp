#pragma once

#include "semcortex/job/result.hpp"
#include "semcortex/rsa/searchlight.hpp"

namespace semcortex::searchlight_command {

struct Levels {
  double fdr = 0.05;
  double fwe = 0.05;
};

void write_spheres(job::Result& result, const brain::Mask& centres, std::span<const std::int32_t> sizes);

/// The model's datasets, maps, headline numbers and finding.
void write_model(job::Result& result, const std::string& name, const rsa::SearchlightMaps& maps,
                 const brain::Mask& centres, Levels levels);

void write_recovery(job::Result& result, const std::string& name, const rsa::Recovery& recovery);

}  // namespace semcortex::searchlight_command
