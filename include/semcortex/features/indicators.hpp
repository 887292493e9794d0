#pragma once

#include <span>
#include <vector>

#include "semcortex/features/hierarchy.hpp"

namespace semcortex::features {

/// A category that is present from `onset` to `end`, in seconds from a run's first sample.
struct TimedLabel {
  double onset = 0;
  double end = 0;
  Index category = 0;
};

/// Adds a label of the same times for every ancestor of each label's category.
std::vector<TimedLabel> with_ancestors(std::span<const TimedLabel> labels, const Hierarchy& hierarchy);

/// The categories that the labels use, in order of name.
std::vector<Index> categories_used(std::span<const TimedLabel> labels, const Hierarchy& hierarchy);

/// The fewest samples that cover so long a time.
Index samples_spanned(double seconds, double tr_seconds);

/// Samples x `categories`: the share of each sample during which the category is present.
/// Labels that overlap count once. Times outside the run, and other categories, are left out.
Matrix indicators(std::span<const TimedLabel> labels, std::span<const Index> categories, Index samples,
                  double tr_seconds);

}  // namespace semcortex::features
