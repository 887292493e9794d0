#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "semcortex/brain/mask.hpp"
#include "semcortex/io/array.hpp"
#include "semcortex/io/matrix_source.hpp"

// What other programs save of a first-level model: a pattern for each condition or trial.
namespace semcortex::io {

struct Estimate {
  std::string condition;
  std::string run;  ///< may be empty
  Path file = {};   ///< a NIfTI image; empty if the pattern is in a StoredPatterns
};

struct ListedEstimates {
  std::vector<Estimate> estimates;
  std::vector<std::string> left_out;  ///< regressors and contrasts that are not conditions
};

/// The betas of the conditions in a folder of SPM's, each with its session as the run.
ListedEstimates list_spm_betas(const Path& folder);

/// The images STEM1, STEM2, ... of a .feat folder, with STEM such as "stats/cope", named by design.con.
ListedEstimates list_feat_contrasts(const Path& folder, const std::string& stem);

/// "sub-01_run-2_statmap.nii.gz" has the entities sub and run.
std::map<std::string, std::string> bids_entities(const Path& file);

/// Patterns that are in no NIfTI file yet.
struct StoredPatterns {
  brain::Grid grid;
  Index count = 0;
  std::function<MatrixF(Block)> volumes;  ///< so many patterns x the grid's voxels
  std::vector<Estimate> estimates = {};   ///< if the file names them
  std::optional<brain::Mask> mask = {};
  std::string assumption = {};  ///< what the file does not say, and the user should know
};

/// From patterns x voxels, where voxel `i` lies at `offsets[i]`. The rest of the grid is NaN.
StoredPatterns scattered_patterns(const std::shared_ptr<const Array>& patterns, const brain::Grid& grid,
                                  const std::vector<Index>& offsets);

/// Single-trial betas, from Python's HDF5 or MATLAB's .mat. They have no affine, so they take that of
/// `image`. If they are a list of voxels, it is the mask that chose them.
StoredPatterns open_glmsingle(const Path& file, const Path& image);

/// A volumetric dataset, saved as one variable or field by field.
StoredPatterns open_cosmo_dataset(const MatrixSource& source);

}  // namespace semcortex::io
