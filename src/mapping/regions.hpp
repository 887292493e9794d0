#pragma once

#include "mapping/hypotheses.hpp"
#include "mapping/tasks.hpp"

namespace semcortex::mapping {

/// How well each subject's regions are predicted, and how they respond to each category.
class Regions {
 public:
  /// `group` must outlive this.
  Regions(const SpaceSettings& settings, const Group& group, job::Job& job);

  void add_mean_weights(Tasks& tasks);
  void publish(job::Result& result, const semantic::Categories& categories) const;

  /// Adds the subject's regions that came from masks.
  void outline(const Member& member, brain::Chart& chart) const;

 private:
  struct Region {
    const Member* member;
    std::string name;
    std::vector<Index> voxels;  ///< The fitted ones, in order.
    bool is_mask = false;
    Tasks::Answer mean_weights = {};
  };

  void add(const Member& member, const std::string& name, std::vector<Index> voxels);
  void add_single_voxel(const cli::Named<Index>& voxel);
  void add_baseline(const io::Path& folder, job::Job& job);
  void publish_prediction(job::Result& result) const;
  void publish_responses(job::Result& result, const semantic::Categories& categories) const;
  void publish_comparison(job::Result& result) const;

  const Group* group_;
  std::vector<Region> regions_;
  std::deque<std::pair<const Member*, Subject>> baselines_;
};

}  // namespace semcortex::mapping
