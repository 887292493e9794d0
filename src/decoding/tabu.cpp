#include "semcortex/decoding/tabu.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "decoding/clusters.hpp"
#include "decoding/tabu_kernel.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::decoding {
namespace {

constexpr float no_gain = -std::numeric_limits<float>::infinity();

/// A labelling, with the gain of every swap kept up to date in O(size^2) a step.
class TabuWalk {
 public:
  TabuWalk(const Problem& problem, Labelling start)
      : size_(problem.size()),
        stride_(round_up(size_, swap_row_multiple)),
        labels_(std::move(start)),
        kinds_(size_),
        storage_(hwy::AllocateAligned<float>(3 * size_ * stride_)),
        tables_{size_, stride_, &storage_[0], &storage_[size_ * stride_], &storage_[2 * size_ * stride_]},
        banned_until_(MatrixF::Zero(size_, size_)),
        a_(VectorF::Zero(stride_)),
        b_(VectorF::Zero(stride_)),
        own_fit_(size_),
        row_(size_) {
    const std::vector<Index> twins = first_twins(problem);
    for (Index item = 0; item < size_; ++item) kinds_[item] = twins[labels_[item]];
    std::fill_n(storage_.get(), 3 * size_ * stride_, 0.0F);
    std::fill_n(tables_.gain, size_ * stride_, no_gain);
    for (const Problem::Term& term : problem.terms) {
      brains_.emplace_back(term.brain.cast<float>());
      const Matrix model = term.model(labels_, labels_);
      models_.emplace_back(model.cast<float>());
      fit().leftCols(size_) += numeric::product(term.brain, model).cast<float>();
    }
    own_fit_ = fit().diagonal();
    for (Index item = 0; item < size_; ++item) refresh(item);
  }

  [[nodiscard]] const Labelling& labels() const { return labels_; }
  [[nodiscard]] const SwapTables& tables() const { return tables_; }

  /// Keeps `item` from taking its present label (or a twin of it) again before `step`.
  void ban_return(Index item, Index step) { banned_until_(item, kinds_[item]) = static_cast<float>(step); }

  void make(Swap swap) {
    const auto [u, v] = swap;
    std::swap(labels_[u], labels_[v]);
    std::swap(kinds_[u], kinds_[v]);
    fit().col(u).swap(fit().col(v));
    for (std::size_t term = 0; term < brains_.size(); ++term) {
      MatrixF& model = models_[term];
      model.row(u).swap(model.row(v));
      model.col(u).swap(model.col(v));
      a_.head(size_) = brains_[term].row(u) - brains_[term].row(v);
      b_.head(size_) = model.row(u) - model.row(v);
      spread_swap(tables_, a_.data(), b_.data());
    }
    own_fit_ = fit().diagonal();
    refresh(u);
    refresh(v);
  }

 private:
  MapOf<float> fit() { return {tables_.fit, size_, stride_}; }

  /// Works out afresh every swap that involves `item`.
  void refresh(Index item) {
    row_ = fit().row(item).head(size_).transpose() - own_fit_;
    for (std::size_t term = 0; term < brains_.size(); ++term)
      row_ += 2 * brains_[term].row(item).cwiseProduct(models_[term].row(item));
    const float own = own_fit_[item];
    const Index kind = kinds_[item];
    const auto store = [&](Index other, Index at) {
      // Swapping twins changes nothing, and such moves would keep the walk on one spot.
      tables_.gain[at] =
          kinds_[other] == kind ? no_gain : row_[other] + tables_.fit[other * stride_ + item] - own;
      tables_.free_at[at] = std::min(banned_until_(item, kinds_[other]), banned_until_(other, kind));
    };
    for (Index other = 0; other < item; ++other) store(other, item * stride_ + other);
    for (Index other = item + 1; other < size_; ++other) store(other, other * stride_ + item);
  }

  Index size_;
  Index stride_;
  Labelling labels_;
  std::vector<Index> kinds_;  // The first twin of each item's label.
  hwy::AlignedFreeUniquePtr<float[]> storage_;
  SwapTables tables_;
  std::vector<MatrixF> brains_;
  std::vector<MatrixF> models_;  // In the order of the present labelling.
  MatrixF banned_until_;         // Items x kinds.
  VectorF a_, b_, own_fit_, row_;
};

Index draw_tenure(Index size, Random& random) { return 2 + size / 5 + random.below(size); }

Solution walk_from(Labelling start, const Problem& problem, Index steps, Random& random) {
  TabuWalk walk(problem, std::move(start));
  Labelling best = walk.labels();
  double below_best = 0;
  for (Index step = 0; step < steps; ++step) {
    // The margin keeps rounding from passing off a return to the best labelling as a record.
    const double record_gain = below_best + 1e-6;
    const Swap swap = best_swap(walk.tables(), static_cast<float>(step), static_cast<float>(record_gain));
    below_best -= walk.tables().gain[swap.first * walk.tables().stride + swap.second];
    walk.ban_return(swap.first, step + draw_tenure(problem.size(), random));
    walk.ban_return(swap.second, step + draw_tenure(problem.size(), random));
    walk.make(swap);
    if (below_best < 0) {
      best = walk.labels();
      below_best = 0;
    }
  }
  return {best, problem.score(best), 1};
}

Labelling with_clusters_rematched(const Labelling& labelling, const Problem& problem, const Groups& clusters,
                                  Random& random) {
  const Groups items = holders_of(clusters, labelling);
  const Index count = std::ssize(clusters);
  const Solution matched = walk_from(random.permutation(count), problem_of_groups(problem, items, clusters),
                                     count * std::min<Index>(2 * count, 30), random);
  return spread_over_groups(items, clusters, matched.labelling, random);
}

}  // namespace

// Up to 16 labels a proof follows, and a few short starts nearly always reach the optimum anyway.
Index default_tabu_starts(Index size) { return size <= 16 ? divide_up(size * size, 16) : 100; }

Index default_tabu_steps(Index size) {
  return size <= 16 ? size * size * size / 5 : std::max<Index>(5000, size * std::min<Index>(250, 5 * size));
}

Solution tabu_search(const Problem& problem, Index steps, Random random) {
  const Index round_steps = 10 * problem.size();
  const Index rounds = problem.size() < 12 ? 0 : steps / 2 / round_steps;
  Solution best =
      walk_from(random.permutation(problem.size()), problem, steps - rounds * round_steps, random);
  if (rounds == 0) return best;
  const LabelTree tree(problem);
  for (Index round = 0; round < rounds; ++round)
    best.merge(walk_from(with_clusters_rematched(best.labelling, problem, tree.random_cut(random), random),
                         problem, round_steps, random));
  best.times_found = 1;
  return best;
}

}  // namespace semcortex::decoding
