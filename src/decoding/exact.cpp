// Items take labels in a fixed order. What the unlabelled ones can still add has two parts. Their pairs with
// labelled items, and their item effects among themselves, are linear in the labels: an assignment problem.
// The rest is at most the product of two sorted spectra (Hadley, Rendl & Wolkowicz 1992), which depends only
// on the set of unused labels and so is worked out once for each set.
#include "semcortex/decoding/exact.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <bit>
#include <cmath>

#include "decoding/additive.hpp"
#include "decoding/assignment_bound.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::decoding {
namespace {

/// The eigenvalues of what the item effects leave, but for the one that belongs to the constant vector.
Vector residual_spectrum(ConstMatrixRef square) {
  // No eigenvalue of a standardised matrix reaches 2, so this shift puts the constant vector's last.
  // At this size Eigen is several times quicker than LAPACK.
  using Small = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, most_exact_items, most_exact_items>;
  const Small shifted = without_item_effects(square).array() + 2.0;
  return Eigen::SelfAdjointEigenSolver<Small>(shifted, Eigen::EigenvaluesOnly)
      .eigenvalues()
      .head(square.rows() - 1);
}

/// Puts last the items that have least to do with each other, which leaves least to the loose spectral bound.
std::vector<Index> strongest_first(const Problem& problem) {
  std::vector<Index> order = sequence(problem.size());
  for (auto next = order.begin(); order.end() - next > 3; ++next) {
    const std::span<const Index> rest(next, order.end());
    Vector strength = Vector::Zero(std::ssize(rest));
    for (const Problem::Term& term : problem.terms)
      strength += without_item_effects(term.brain(rest, rest)).rowwise().squaredNorm();
    std::iter_swap(next, next + (std::max_element(strength.begin(), strength.end()) - strength.begin()));
  }
  return order;
}

}  // namespace

class ExactSearch::Tree {
 public:
  explicit Tree(const Problem& problem)
      : size_(problem.size()),
        order_(strongest_first(problem)),
        problem_(with_brain_order(problem, order_)),
        earlier_twins_(size_),
        spectral_bounds_(Index{1} << size_, not_a_number),
        levels_(size_ + 1),
        labels_(size_) {
    const std::vector<Index> twins = first_twins(problem_);
    for (Index label = 0; label < size_; ++label)
      for (Index earlier = 0; earlier < label; ++earlier)
        if (twins[earlier] == twins[label]) earlier_twins_[label] |= 1U << earlier;
    for (Index depth = 0; depth < size_; ++depth) prepare_level(depth);
    Level& root = levels_.front();
    root.unused = (1U << size_) - 1;
    std::iota(root.labels.begin(), root.labels.end(), 0);
    for (std::size_t term = 0; term < problem_.terms.size(); ++term)
      for (Index label = 0; label < size_; ++label)
        root.terms[term].model_sums[label] = problem_.terms[term].model.row(label).sum();
  }

  Solution search(Index branch, double known_score) {
    best_ = {.labelling = {}, .score = known_score};
    if (give_label(0, branch / (size_ - 1)) && give_label(1, branch % (size_ - 1))) explore(2);
    return best_.times_found > 0 ? best_ : Solution{};
  }

 private:
  struct TermAtLevel {
    Vector brain_effects;
    Vector brain_spectrum;
    SmallRow model_sums{};  // Of each unused label, over the unused labels.
  };

  /// A node with as many labelled items as its depth. Rows are the other items, columns the unused labels.
  struct Level {
    std::uint32_t unused = 0;
    std::array<Index, most_exact_items> labels{};
    double score = 0;
    SmallSquare with_labelled{};
    SmallSquare profit{};
    Prices prices;
    std::vector<TermAtLevel> terms;
  };

  void prepare_level(Index depth) {
    for (const Problem::Term& term : problem_.terms) {
      const Matrix rest = term.brain.bottomRightCorner(size_ - depth, size_ - depth);
      levels_[depth].terms.push_back({item_effects(rest), residual_spectrum(rest)});
    }
  }

  /// Makes the next level by giving item `depth` the unused label in `column`. Twins are given out in order.
  bool give_label(Index depth, Index column) {
    const Level& parent = levels_[depth];
    const Index label = labels_[depth] = parent.labels[column];
    if ((parent.unused & earlier_twins_[label]) != 0) return false;
    Level& child = levels_[depth + 1];
    const Index left = size_ - depth - 1;
    const auto drop_column = [&](const auto& from, auto& to) {
      to = from;
      to[column] = from[left];
    };
    child.unused = parent.unused & ~(1U << label);
    child.score = parent.score + parent.with_labelled[0][column];
    drop_column(parent.labels, child.labels);
    drop_column(parent.prices.column, child.prices.column);
    for (Index i = 0; i < left; ++i) {
      drop_column(parent.with_labelled[i + 1], child.with_labelled[i]);
      child.profit[i] = child.with_labelled[i];
    }
    for (std::size_t term = 0; term < child.terms.size(); ++term) {
      drop_column(parent.terms[term].model_sums, child.terms[term].model_sums);
      add_term(problem_.terms[term], depth, child.terms[term], child);
    }
    return true;
  }

  void add_term(const Problem::Term& term, Index item, TermAtLevel& state, Level& child) const {
    const Index left = size_ - item - 1;
    SmallRow model{};
    SmallRow sums{};
    for (Index j = 0; j < left; ++j) {
      model[j] = term.model(labels_[item], child.labels[j]);
      sums[j] = state.model_sums[j] -= model[j];
    }
    const Index padded = round_up(left, 2);
    for (Index i = 0; i < left; ++i) {
      const double brain = term.brain(item, item + 1 + i);
      const double effect = state.brain_effects[i];
      for (Index j = 0; j < padded; ++j) {
        child.with_labelled[i][j] += brain * model[j];
        child.profit[i][j] += brain * model[j] + effect * sums[j];
      }
    }
  }

  double spectral_bound(const Level& level) {
    double& bound = spectral_bounds_[level.unused];
    if (!std::isnan(bound)) return bound;
    // Sorted, so that the value does not depend on which branch asked first.
    std::vector<Index> labels(level.labels.begin(), level.labels.begin() + std::popcount(level.unused));
    std::sort(labels.begin(), labels.end());
    bound = 0;
    for (std::size_t term = 0; term < level.terms.size() && labels.size() > 3; ++term)
      bound += level.terms[term].brain_spectrum.dot(
                   residual_spectrum(problem_.terms[term].model(labels, labels))) /
               2;
    return bound;
  }

  [[nodiscard]] double score_to_reach() const {
    return best_.score + (best_.times_found < most_ties ? -tie_tolerance : 2 * tie_tolerance);
  }

  void explore(Index depth) {
    Level& level = levels_[depth];
    if (depth == size_) return record(level.score);
    const Index left = size_ - depth;
    const double rest = level.score + spectral_bound(level);
    lower_prices(level.profit, left, score_to_reach() - rest, level.prices);
    for (Index column = 0; column < left && rest + level.prices.total >= score_to_reach(); ++column) {
      const double loss = level.prices.row[0] + level.prices.column[column] - level.profit[0][column];
      if (rest + level.prices.total - loss >= score_to_reach() && give_label(depth, column))
        explore(depth + 1);
    }
  }

  void record(double score) {
    Solution found{Labelling(size_), score, 1};
    for (Index place = 0; place < size_; ++place) found.labelling[order_[place]] = labels_[place];
    if (best_.times_found == 0)
      best_ = std::move(found);
    else
      best_.merge(found);
  }

  Index size_;
  std::vector<Index> order_;
  Problem problem_;
  std::vector<std::uint32_t> earlier_twins_;  // A set of labels for each label.
  std::vector<double> spectral_bounds_;       // By set of unused labels.
  std::vector<Level> levels_;
  Labelling labels_;
  Solution best_;
};

ExactSearch::ExactSearch(const Problem& problem) {
  ensure(problem.size() >= 3 && problem.size() <= most_exact_items, "a size that an exact search can take");
  tree_ = std::make_unique<Tree>(problem);
}

ExactSearch::~ExactSearch() = default;

Solution ExactSearch::search(Index branch, double known_score) { return tree_->search(branch, known_score); }

}  // namespace semcortex::decoding
