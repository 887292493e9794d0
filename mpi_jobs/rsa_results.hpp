#pragma once

#include "semcortex/inputs/brains.hpp"
#include "semcortex/job/result.hpp"
#include "semcortex/rsa/hypotheses.hpp"

namespace semcortex::rsa_command {

/// One level of the analysis: items or classes.
struct LevelReport {
  std::string name;
  std::vector<std::string> conditions;
  const rsa::Level* level;
  ConstMapOf<float> null;  ///< cells x (models x shuffles)
  std::vector<rsa::CellResult> cells;
  std::vector<rsa::Verdict> verdicts;
};

struct Report {
  inputs::Brains::Layout layout;
  std::vector<std::string> voxel_counts;
  std::vector<std::string> models;
  Index given_models;  ///< those before the word-length control
  std::vector<rsa::Hypothesis> hypotheses;
  std::string distance;
  std::string comparison;
  double alpha;
  rsa::SignFlips flips;
  std::vector<LevelReport> levels;

  [[nodiscard]] const std::string& region_of(Index cell) const {
    return layout.regions[cell / std::ssize(voxel_counts)];
  }
  [[nodiscard]] const std::string& voxels_of(Index cell) const {
    return voxel_counts[cell % std::ssize(voxel_counts)];
  }
};

void write_tables(const Report& report, job::Result& result);
void write_arrays(const Report& report, job::Result& result);

/// `usable` is subjects x regions.
void write_voxel_counts(const MatrixOf<Index>& usable, Index left_out, job::Result& result);

}  // namespace semcortex::rsa_command
