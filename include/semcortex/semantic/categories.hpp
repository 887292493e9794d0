#pragma once

#include "semcortex/features/hierarchy.hpp"

namespace semcortex::semantic {

/// Such as wolf.n.01.
bool looks_like_synset(const std::string& name);

/// Gives a value to a category of the hierarchy and to everything below it.
struct Rule {
  Index category;
  double value;
};

/// The features of an encoding as categories of a hierarchy.
class Categories {
 public:
  /// A name that `hierarchy` lacks becomes a category without links. `stimuli` (samples x features) show
  /// whether a label brought its ancestors with it; if not, a category's response is its weight alone.
  Categories(features::Hierarchy hierarchy, std::span<const std::string> names, ConstMatrixRef stimuli);

  /// From the `links` and `adds_ancestors` of another.
  Categories(Index features, const MatrixOf<Index>& links, bool adds_ancestors);

  [[nodiscard]] const features::Hierarchy& hierarchy() const { return hierarchy_; }
  [[nodiscard]] bool adds_ancestors() const { return adds_ancestors_; }

  /// Each feature and its nearest ancestors among the features: child, parent.
  [[nodiscard]] MatrixOf<Index> links() const;

  /// Adds each category's ancestors to it, in rows of weights or of components.
  [[nodiscard]] MatrixF responses(ConstMatrixRefF weights) const;

  /// A value for each feature: that of the last rule that covers it, or 0.
  [[nodiscard]] Vector dimension(std::span<const Rule> rules) const;

  /// Components x dimensions: the squared correlation of each component's `responses` with each row of
  /// `dimensions`. Features outside the hierarchy count only if all are. NaN for a constant dimension.
  [[nodiscard]] MatrixF explained_by(const Matrix& dimensions, ConstMatrixRefF components) const;

 private:
  features::Hierarchy hierarchy_;
  std::vector<Index> category_of_feature_;
  std::vector<std::vector<Index>> ancestors_;  ///< Of each feature, among the features.
  std::vector<Index> compared_;
  bool adds_ancestors_ = false;
};

/// The size of coordinate at which a channel of `colours_of` is saturated: the 99th percentile.
float saturation_of(const VectorF& coordinates);

/// Points x 3, from 0 to 1: red, green and blue show the second to fourth coordinates, and zero is grey.
MatrixF colours_of(ConstMatrixRefF coordinates);

}  // namespace semcortex::semantic
