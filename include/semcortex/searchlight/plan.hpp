#pragma once

#include "semcortex/searchlight/sources.hpp"

namespace semcortex::searchlight {

/// The tests of a search, and how their work is cut up. Short nulls of single spheres are run as each block
/// of spheres is made, so that nothing large is kept. Otherwise the spheres' rows are stored, once for each
/// node, and each block of shuffles sees whole maps.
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
  [[nodiscard]] bool stores_rows() const;

  /// The first sphere of each block.
  [[nodiscard]] std::vector<Index> sphere_starts(Index spheres) const;

  /// How many shuffles a block of spheres takes at once, where rows are not stored.
  [[nodiscard]] Index shuffles_at_once() const;

  /// The first of the range's shuffles in each block, counted from its start, where they are.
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
