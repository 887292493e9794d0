#pragma once

#include "semcortex/core/random.hpp"
#include "semcortex/decoding/problem.hpp"

// Where items cluster, a search soon matches clusters to clusters, and no run of single swaps can then trade
// two of them. So the clusters are matched as a small problem of their own.
namespace semcortex::decoding {

using Groups = std::vector<std::vector<Index>>;

/// Average-linkage clusters of the labels, by the models' dissimilarities.
class LabelTree {
 public:
  explicit LabelTree(const Problem& problem);

  /// Between 4 and half as many clusters as labels, mostly where the tree has a wide gap.
  [[nodiscard]] Groups random_cut(Random& random) const;

 private:
  struct Merge {
    Index kept;
    Index absorbed;
    double height;
  };
  std::vector<Merge> merges_;
};

/// For each cluster, the items that have its labels.
Groups holders_of(const Groups& clusters, const Labelling& labelling);

/// The problem of giving each group of items a cluster of labels, on their mean dissimilarities.
Problem problem_of_groups(const Problem& problem, const Groups& items, const Groups& clusters);

/// Gives each group of items the labels of its `matched` cluster, and what is left over to the rest.
Labelling spread_over_groups(Groups items, Groups clusters, const Labelling& matched, Random& random);

}  // namespace semcortex::decoding
