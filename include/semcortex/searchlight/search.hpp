#pragma once

#include "semcortex/searchlight/plan.hpp"

namespace semcortex::searchlight {

/// The stages of a search, to be run in this order on every rank.
class Search {
 public:
  Search(job::Job& job, const Settings& settings, const Sources& sources, Plan& plan)
      : job_(&job), settings_(&settings), sources_(&sources), plan_(&plan) {}

  /// Leaves to the folder's earlier result the shuffles that it holds.
  void skip_earlier_shuffles();
  void load_patterns();
  void observe_spheres();
  void run_shuffles();

  /// On the master: stores all that was measured, for `conclude`.
  void record(job::Result& result) const;

 private:
  /// The counts and maxima of every map, over some of the shuffles.
  struct Tally {
    Tally(Index maps, Index spheres, Block shuffles, bool with_maxima)
        : range(shuffles), at_least(maps * spheres), maxima(with_maxima ? maps * shuffles.count : 0) {}

    Block range;
    parallel::Sums<std::int64_t> at_least;  // Maps x spheres.
    parallel::Maxima<double> maxima;        // Maps x shuffles.
  };
  using Rows = std::vector<rsa::PackedMatrix>;  // For each group of tests.
  using RowViews = std::vector<ConstMapOf<std::uint8_t>>;

  [[nodiscard]] Index map_count() const { return std::ssize(plan_->maps); }
  void choose_usable_voxels();
  void make_sphere_rdms();
  [[nodiscard]] std::vector<parallel::Output> sphere_outputs() const;
  Rows rows_of(Block spheres, const std::function<void(const rsa::Sphere&)>& also = {});
  void describe_sphere(const rsa::Sphere& sphere, Index row, parallel::BlockRows& out) const;
  void observe_block(Block spheres, parallel::BlockRows& out);
  void check_defined();
  void shuffle_tile(const RowViews& rows, Block spheres, Tally& tally, Block part) const;
  void shuffle_groups(std::span<const rsa::NullSink> sinks, Block range, const RowViews& rows) const;
  void shuffle_in_tiles();
  void shuffle_whole_maps();
  [[nodiscard]] static RowViews view_of(const Rows& rows);
  [[nodiscard]] RowViews stored_rows(Block spheres) const;

  [[nodiscard]] rsa::MapNull null_of(Index map) const;
  void record_summary(job::Json& summary) const;
  void record_map(io::Hdf5File& file, Index map) const;
  void record_extras(io::Hdf5File& file) const;

  job::Job* job_;
  const Settings* settings_;
  const Sources* sources_;
  Plan* plan_;
  std::optional<io::Path> earlier_;
  parallel::StageRows patterns_;
  brain::Members usable_;
  Space space_;
  std::function<brain::Members(Index)> around_;
  std::optional<rsa::SphereRdms> rdms_;
  std::optional<rsa::Comparer> ceiling_comparer_;
  parallel::Stage sphere_stage_;
  parallel::StageRows observed_;
  Index undefined_spheres_ = 0;
  std::optional<Tally> first_;  // Of the stage of spheres.
  std::optional<Tally> rest_;
  parallel::StageRows largest_;  // Where whole maps were shuffled.
};

}  // namespace semcortex::searchlight
