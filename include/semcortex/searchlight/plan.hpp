#pragma once

#include "semcortex/searchlight/sources.hpp"

namespace semcortex::searchlight {

/// The tests of a search, and how their work is cut up. Short nulls of single spheres are run as each block
/// of spheres is made, so that nothing large is kept. Otherwise the spheres' rows are stored, once for each
/// node. A block of shuffles then sees whole maps if its tests need them, and otherwise a tile of spheres.
class Plan {
 public:
  /// One map: its question, its tests, and its place among theirs.
  struct Map {
    rsa::MapQuestion question;
    Index group;
    Index place;
  };

  Plan(const Settings& settings, const Sources& sources);

  /// Gives the job its sizes and warnings.
  job::Needs announce(job::Job& job) const;

  [[nodiscard]] const rsa::SphereTests::Outline& outline() const { return tests[0]->outline(); }
  [[nodiscard]] rsa::MapMethod method_of(const Map& map) const;
  [[nodiscard]] bool shuffles_whole_maps() const;
  [[nodiscard]] bool stores_rows() const;

  /// The first sphere of each block.
  [[nodiscard]] std::vector<Index> sphere_starts(Index spheres) const;

  /// How many spheres a tile of stored rows has. Other tiles have those of a block.
  [[nodiscard]] static Index stored_tile_width(Index spheres);

  /// How many shuffles a tile, or a block of spheres that is not stored, takes at once.
  [[nodiscard]] Index shuffles_at_once() const;

  /// For whole maps: the first of the range's shuffles in each block, counted from its start.
  [[nodiscard]] std::vector<Index> shuffle_starts(Index spheres) const;

  std::vector<std::unique_ptr<rsa::SphereTests>> tests;
  std::vector<Map> maps;
  Block shuffles;         ///< those that this run computes
  Index pattern_row = 0;  ///< the most runs x conditions of any subject

 private:
  [[nodiscard]] Index pairs() const { return sources_->design().models[0].size(); }
  [[nodiscard]] bool is_exact() const;
  [[nodiscard]] Index row_bytes() const;
  [[nodiscard]] Index largest_block() const;
  [[nodiscard]] double seconds_to_observe() const;
  [[nodiscard]] double seconds_to_shuffle() const;
  [[nodiscard]] Index bytes_for_each_pair() const;
  [[nodiscard]] job::Needs needs() const;
  void take_share(Shard shard);
  void warn_of_low_power(job::Job& job) const;

  const Settings* settings_;
  const Sources* sources_;
  Index sphere_size_;
};

}  // namespace semcortex::searchlight
