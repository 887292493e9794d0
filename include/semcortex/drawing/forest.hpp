#pragma once

#include "semcortex/drawing/svg.hpp"

namespace semcortex::drawing {

inline constexpr Index no_parent = -1;

/// Trees whose nodes count from 0. No node may be its own ancestor.
struct Forest {
  std::vector<Index> parents;
  std::vector<Index> groups;  ///< Trees whose roots are in one group lie together, the lowest on the left.
};

/// Of each node's subtree, itself included.
std::vector<Index> subtree_sizes(const Forest& forest);

/// A place for each node within width x height. Subtrees are compact, and get room in proportion to their
/// size. Nothing is random, and the time is linear in the number of nodes.
std::vector<Point> lay_out(const Forest& forest, double width, double height);

}  // namespace semcortex::drawing
