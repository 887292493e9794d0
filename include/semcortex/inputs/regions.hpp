#pragma once

#include "semcortex/cli/options.hpp"
#include "semcortex/inputs/atlas.hpp"
#include "semcortex/inputs/study.hpp"

namespace semcortex::inputs {

/// --region-mask, --atlas, --atlas-labels, --regions and --mask.
struct RegionSettings {
  std::vector<cli::Named<io::Path>> masks;
  std::optional<io::Path> atlas;
  std::optional<io::Path> atlas_labels;
  std::optional<io::Path> table;
  std::optional<io::Path> within;

  void define(cli::Options& options);
  [[nodiscard]] bool any() const { return !masks.empty() || atlas || within; }
};

/// The regions of a study, placed on the grid of each subject's first image.
struct StudyRegions {
  struct OfSubject {
    brain::Mask all;                          ///< --mask if there is one, and otherwise every region's voxels
    std::vector<std::vector<Index>> members;  ///< for each region, its voxels' numbers in `all`
  };
  std::vector<std::string> names;
  Index required = 0;  ///< how many the user named; the rest are an atlas's labels, and may be empty
  std::vector<OfSubject> subjects;
  std::vector<io::Path> files;
  std::vector<std::string> warnings;
};

/// Refuses a named region that is empty in some subject.
StudyRegions read_regions(const RegionSettings& settings, const Study& study);

}  // namespace semcortex::inputs
