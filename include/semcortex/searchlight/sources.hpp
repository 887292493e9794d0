#pragma once

#include <map>

#include "semcortex/inputs/study.hpp"
#include "semcortex/job/job.hpp"
#include "semcortex/searchlight/space.hpp"

namespace semcortex::searchlight {

/// A search's inputs, checked from their headers. Each large file is opened by one rank, for all.
class Sources {
 public:
  /// The settings must outlive it.
  Sources(job::Job& job, const Settings& settings);

  /// The whole mask, before unusable voxels are known.
  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const rsa::SearchDesign& design() const { return design_; }
  [[nodiscard]] const std::vector<inputs::Subject>& subjects() const { return parts_[0].study.subjects; }

  /// The conditions, or at class level the classes.
  [[nodiscard]] const std::vector<std::string>& labels() const {
    return by_class() ? classes_.names : conditions_.labels;
  }

  /// How many runs of a subject are kept apart.
  [[nodiscard]] Index runs_of(Index subject) const;

  /// The bytes of a subject's patterns as they are read, before any classes are averaged.
  [[nodiscard]] Index bytes_while_reading(Index subject) const;

  /// Writes voxels x (runs x labels) into the left of `out`.
  void read_patterns(Index subject, MatrixRefF out) const;

  std::vector<std::string> region_names;
  std::vector<Index> regions;  ///< for each voxel of the mask, or -1; empty without an atlas
  std::map<std::string, std::vector<std::uint8_t>> expected;  ///< by map, whether each voxel is inside

 private:
  /// The whole volume, or one hemisphere.
  struct Part {
    std::string hemisphere;
    inputs::Study study;
    brain::Mask mask = {};

    [[nodiscard]] io::Path own(const io::Path& pattern) const;
  };

  [[nodiscard]] bool by_class() const { return settings_->level == Level::of_class; }
  void read_studies(job::Job& job);
  void read_classes(job::Job& job);
  void read_models(job::Job& job);
  void read_mask(job::Job& job, Part& part);
  void read_surfaces(job::Job& job);
  void read_atlas(job::Job& job, const Part& part);
  void read_expected(job::Job& job, const cli::Named<io::Path>& region);
  [[nodiscard]] std::vector<std::vector<Index>> runs_of_labels(const inputs::Subject& subject) const;
  void keep_pairs_between_runs();
  void form_blocks(job::Job& job);
  void check_design() const;

  const Settings* settings_;
  std::vector<Part> parts_;
  inputs::Conditions conditions_;
  inputs::Classes classes_;
  Space space_;
  rsa::SearchDesign design_;
};

}  // namespace semcortex::searchlight
