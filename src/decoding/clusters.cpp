#include "decoding/clusters.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/numeric/products.hpp"

namespace semcortex::decoding {
namespace {

Matrix means_between(const Matrix& square, const Groups& groups) {
  Matrix shares = Matrix::Zero(std::ssize(groups), square.rows());
  for (Index group = 0; group < shares.rows(); ++group)
    for (const Index member : groups[group])
      shares(group, member) = 1 / static_cast<double>(groups[group].size());
  Matrix means = numeric::product(numeric::product(shares, square), shares, {.transpose_b = true});
  means.diagonal().setZero();
  return means;
}

}  // namespace

LabelTree::LabelTree(const Problem& problem) {
  constexpr double gone = std::numeric_limits<double>::infinity();
  Matrix apart = Matrix::Zero(problem.size(), problem.size());
  for (const Problem::Term& term : problem.terms) apart += term.brain.norm() * term.model;
  apart.diagonal().setConstant(gone);
  Vector sizes = Vector::Ones(problem.size());
  while (std::ssize(merges_) + 1 < problem.size()) {
    Merge merge{};
    merge.height = apart.minCoeff(&merge.kept, &merge.absorbed);
    const auto [a, b, height] = merges_.emplace_back(merge);
    const Vector joined = (sizes[a] * apart.col(a) + sizes[b] * apart.col(b)) / (sizes[a] + sizes[b]);
    sizes[a] += sizes[b];
    apart.row(a) = apart.col(a) = joined;
    apart.row(b) = apart.col(b).setConstant(gone);
  }
}

Groups LabelTree::random_cut(Random& random) const {
  const Index size = std::ssize(merges_) + 1;
  Index cut = size / 2;
  double widest = 0;
  for (Index made = size / 2; made <= size - 4; ++made) {
    // The largest of weight / exponential is a draw in proportion to the weights.
    const double gap = (merges_[made].height - merges_[made - 1].height) / -std::log(random.uniform());
    if (gap > widest) cut = made;
    widest = std::max(widest, gap);
  }
  Groups clusters;
  for (Index label = 0; label < size; ++label) clusters.push_back({label});
  for (const Merge& merge : std::span(merges_).first(cut)) {
    std::ranges::copy(clusters[merge.absorbed], std::back_inserter(clusters[merge.kept]));
    clusters[merge.absorbed].clear();
  }
  std::erase(clusters, std::vector<Index>());
  return clusters;
}

Groups holders_of(const Groups& clusters, const Labelling& labelling) {
  std::vector<Index> holder(labelling.size());
  for (Index item = 0; item < std::ssize(labelling); ++item) holder[labelling[item]] = item;
  Groups items = clusters;
  for (std::vector<Index>& group : items)
    for (Index& member : group) member = holder[member];
  return items;
}

Problem problem_of_groups(const Problem& problem, const Groups& items, const Groups& clusters) {
  Problem coarse;
  for (const Problem::Term& term : problem.terms)
    coarse.terms.push_back({means_between(term.brain, items), means_between(term.model, clusters)});
  return coarse;
}

Labelling spread_over_groups(Groups items, Groups clusters, const Labelling& matched, Random& random) {
  std::vector<std::pair<Index, Index>> given;
  std::vector<Index> spare_items;
  std::vector<Index> spare_labels;
  for (std::size_t group = 0; group < items.size(); ++group) {
    std::vector<Index>& takers = items[group];
    std::vector<Index>& labels = clusters[matched[group]];
    random.shuffle(std::span(takers));
    for (; !takers.empty() && !labels.empty(); takers.pop_back(), labels.pop_back())
      given.emplace_back(takers.back(), labels.back());
    std::ranges::copy(takers, std::back_inserter(spare_items));
    std::ranges::copy(labels, std::back_inserter(spare_labels));
  }
  Labelling labelling(given.size() + spare_items.size());
  for (const auto& [item, label] : given) labelling[item] = label;
  for (std::size_t spare = 0; spare < spare_items.size(); ++spare)
    labelling[spare_items[spare]] = spare_labels[spare];
  return labelling;
}

}  // namespace semcortex::decoding
