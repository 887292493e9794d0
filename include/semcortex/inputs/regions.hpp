#pragma once

#include <memory>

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

/// One subject's regions, on the grid of the subject's first image.
struct SubjectRegions {
  brain::Mask all;                          ///< --mask if there is one, and otherwise every region's voxels
  std::vector<std::vector<Index>> members;  ///< for each region, its voxels' numbers in `all`
};

class RegionPlacer;

/// The regions of a study. A rank opens the masks and atlases only of the subjects that it is dealt.
class StudyRegions {
 public:
  /// Refuses a named region that is empty in some subject.
  StudyRegions(const RegionSettings& settings, const Study& study, const Survey& survey);
  ~StudyRegions();

  [[nodiscard]] SubjectRegions of(const Subject& subject) const;

  std::vector<std::string> names;
  Index required = 0;         ///< how many the user named; the rest are an atlas's labels, and may be empty
  std::vector<Index> voxels;  ///< for each subject, the size of SubjectRegions::all
  std::vector<io::Path> files;
  std::vector<std::string> warnings;

 private:
  std::unique_ptr<RegionPlacer> placer_;
};

}  // namespace semcortex::inputs
