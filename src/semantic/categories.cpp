#include "semcortex/semantic/categories.hpp"

#include <fnmatch.h>

#include <cmath>
#include <map>

#include "semcortex/semantic/significance.hpp"
#include "semcortex/stats/correlation.hpp"

namespace semcortex::semantic {
namespace {

/// By a majority of the pairs of a category and its ancestor, since real labels have slips.
bool labels_entail(const std::vector<std::vector<Index>>& ancestors, ConstMatrixRef stimuli) {
  const Eigen::ArrayXX<bool> present = stimuli.array() != 0;
  Index votes = 0;
  for (Index feature = 0; feature < stimuli.cols(); ++feature)
    if (present.col(feature).any())
      for (const Index ancestor : ancestors[feature])
        votes += (present.col(feature) && !present.col(ancestor)).any() ? -1 : 1;
  return votes > 0;
}

}  // namespace

bool looks_like_synset(const std::string& name) { return fnmatch("?*.[nvasr].[0-9]*", name.c_str(), 0) == 0; }

Categories::Categories(Index features, const MatrixOf<Index>& links, bool adds_ancestors)
    : category_of_feature_(sequence(features)),
      compared_(sequence(features)),
      adds_ancestors_(adds_ancestors) {
  for (Index feature = 0; feature < features; ++feature) hierarchy_.add(std::to_string(feature));
  for (const auto& link : links.rowwise()) hierarchy_.link(link[0], link[1]);
  for (Index feature = 0; feature < features; ++feature) ancestors_.push_back(hierarchy_.ancestors(feature));
}

Categories::Categories(features::Hierarchy hierarchy, std::span<const std::string> names,
                       ConstMatrixRef stimuli)
    : hierarchy_(std::move(hierarchy)), ancestors_(names.size()) {
  const Index known = hierarchy_.size();
  std::map<Index, Index> feature_of_category;
  for (Index feature = 0; feature < std::ssize(names); ++feature) {
    const std::optional<Index> found = hierarchy_.find(names[feature]);
    category_of_feature_.push_back(found ? *found : hierarchy_.add(names[feature]));
    feature_of_category.emplace(category_of_feature_.back(), feature);
    if (category_of_feature_.back() < known) compared_.push_back(feature);
  }
  if (compared_.empty()) compared_ = sequence(std::ssize(names));
  for (Index feature = 0; feature < std::ssize(names); ++feature)
    for (const Index ancestor : hierarchy_.ancestors(category_of_feature_[feature]))
      if (feature_of_category.contains(ancestor))
        ancestors_[feature].push_back(feature_of_category[ancestor]);
  adds_ancestors_ = labels_entail(ancestors_, stimuli);
}

MatrixOf<Index> Categories::links() const {
  std::vector<Index> ends;
  for (Index child = 0; child < std::ssize(ancestors_); ++child)
    for (const Index ancestor : ancestors_[child]) {
      const auto lies_between = [&](Index other) {
        return std::ranges::contains(ancestors_[other], ancestor);
      };
      if (std::ranges::none_of(ancestors_[child], lies_between)) ends.insert(ends.end(), {child, ancestor});
    }
  return ConstMapOf<Index>(ends.data(), std::ssize(ends) / 2, 2);
}

MatrixF Categories::responses(ConstMatrixRefF weights) const {
  MatrixF sums = weights;
  if (!adds_ancestors_) return sums;
  for (Index first = 0; first < weights.rows(); first += 16) {
    const Eigen::MatrixXf by_column = weights.middleRows(first, std::min<Index>(16, weights.rows() - first));
    Eigen::MatrixXf added = by_column;
    for (Index feature = 0; feature < weights.cols(); ++feature)
      for (const Index ancestor : ancestors_[feature]) added.col(feature) += by_column.col(ancestor);
    sums.middleRows(first, added.rows()) = added;
  }
  return sums;
}

Vector Categories::dimension(std::span<const Rule> rules) const {
  Vector values = Vector::Zero(std::ssize(category_of_feature_));
  for (Index feature = 0; feature < values.size(); ++feature) {
    const Index category = category_of_feature_[feature];
    const std::vector<Index> above = hierarchy_.ancestors(category);
    for (const Rule& rule : rules)
      if (rule.category == category || std::ranges::binary_search(above, rule.category))
        values[feature] = rule.value;
  }
  return values;
}

MatrixF Categories::explained_by(const Matrix& dimensions, ConstMatrixRefF components) const {
  const Matrix coefficients = responses(components)(Eigen::all, compared_).cast<double>();
  const Matrix values = dimensions(Eigen::all, compared_);
  Matrix r(coefficients.rows(), values.rows());
  for (Index component = 0; component < r.rows(); ++component)
    for (Index row = 0; row < r.cols(); ++row)
      r(component, row) = stats::pearson(row_of(coefficients, component), row_of(values, row));
  return r.cwiseAbs2().cast<float>();
}

float saturation_of(const VectorF& coordinates) {
  return static_cast<float>(quantile(coordinates.cwiseAbs().cast<double>(), 0.99));
}

MatrixF colours_of(ConstMatrixRefF coordinates) {
  MatrixF colours = MatrixF::Constant(coordinates.rows(), 3, 0.5F);
  for (Index axis = 1; axis < std::min<Index>(4, coordinates.cols()); ++axis) {
    const float full = saturation_of(coordinates.col(axis));
    if (full > 0)
      colours.col(axis - 1) = coordinates.col(axis).unaryExpr(
          [full](float value) { return 0.5F + 0.5F * std::clamp(value / full, -1.0F, 1.0F); });
  }
  return colours;
}

}  // namespace semcortex::semantic
