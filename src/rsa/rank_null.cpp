#include "semcortex/rsa/rank_null.hpp"

#include <cmath>
#include <cstring>

#include "rsa/pair_orbits.hpp"
#include "rsa/shuffle_kernel.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {
namespace {

Index rank_product(std::span<const std::int32_t> a, std::span<const std::int32_t> b) {
  Index sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += Index{a[i]} * b[i];
  return sum;
}

/// Relabels one model by the head of each family.
template <class T>
class ModelShuffler {
 public:
  ModelShuffler(const RankedRdms& models, Index model, const ShuffleFamilies& families)
      : families_(&families), order_(models.conditions()) {
    const Vector ranks = models.ranks().row(model).cast<double>();
    square_ = square_form(values_of(ranks)).cast<T>();
  }

  void fill(Index family, T* out) {
    const Index conditions = square_.rows();
    families_->fill_head(family, order_);
    const Index* const order = order_.data();
    for (Index i = 0; i < conditions; ++i) {
      const T* const source = &square_(order[i], 0);
#pragma GCC unroll 4
      for (Index j = i + 1; j < conditions; ++j) *out++ = source[order[j]];
    }
  }

 private:
  const ShuffleFamilies* families_;
  std::vector<Index> order_;
  MatrixOf<T> square_;
};

/// The brains as the kernel reads them: a panel for each so many brains and each member of a family.
struct BrainPanels {
  BrainPanels(const RankedRdms& brains, const PairOrbits& orbits, Index family_size)
      : members(family_size),
        panel_size(orbits.length() * width),
        values(divide_up(brains.count(), width) * members * panel_size) {
    Eigen::VectorX<std::int16_t> ranks = Eigen::VectorX<std::int16_t>::Zero(brains.ranks().cols() + 1);
    MatrixOf<std::int16_t> rows(members, orbits.length());
    for (Index brain = 0; brain < brains.count(); ++brain) {
      ranks.head(ranks.size() - 1) = brains.ranks().row(brain).cast<std::int16_t>();
      orbits.transform(ranks.data(), true, rows.data(), rows.cols());
      for (Index member = 0; member < members; ++member) {
        std::int16_t* const column = &values[start_of(brain, member) + 2 * (brain % width)];
        for (Index i = 0; i < rows.cols(); i += 2) std::memcpy(column + i * width, &rows(member, i), 4);
        longest = std::max(longest, rows.row(member).cast<double>().norm());
      }
    }
  }

  [[nodiscard]] Index start_of(Index brain, Index member) const {
    return (brain / width * members + member) * panel_size;
  }

  Index width = panel_width();
  Index members;
  Index panel_size;
  std::vector<std::int16_t> values;
  double longest = 0;
};

/// The counts and maxima of one model's shuffles, with the brains padded to whole panels.
class ShuffleTally {
 public:
  ShuffleTally(const RankedRdms& brains, const RankedRdms& models, Index model,
               const ShuffleFamilies& families, Block range)
      : brains_(brains),
        models_(models),
        model_(model),
        families_(families),
        range_{0, families.member_of(range.first), range.count},
        observed_(round_up(brains.count(), panel_width()), not_a_number),
        inverse_lengths_(observed_),
        at_least_(observed_.size(), 0.0),
        largest_(range.count, -std::numeric_limits<double>::infinity()) {
    for (Index brain = 0; brain < brains.count(); ++brain) {
      if (std::isnan(brains.length(brain))) continue;
      observed_[brain] =
          static_cast<double>(rank_product(row_of(brains.ranks(), brain), row_of(models.ranks(), model)));
      inverse_lengths_[brain] = 1 / brains.length(brain);
    }
  }

  void run() { pairs() <= std::numeric_limits<std::int16_t>::max() ? run_in_16_bits() : run_in_doubles(); }

  void add_to(std::span<std::int64_t> at_least, std::span<double> null_max) const {
    for (Index brain = 0; brain < brains_.count(); ++brain)
      at_least[brain] += static_cast<std::int64_t>(at_least_[brain]);
    for (Index i = 0; i < range_.count; ++i)
      null_max[i] = std::max(null_max[i], largest_[i] / models_.length(model_));
  }

 private:
  [[nodiscard]] Index pairs() const { return brains_.ranks().cols(); }

  /// `sums` has a row for each member of the families in `batch`, of which some may lie outside the range.
  void score(const double* sums, Block batch, Index first_brain, Index count) {
    const Index first = std::max(range_.first, batch.first * families_.size());
    const Index end = std::min(range_.end(), batch.end() * families_.size());
    score_sums(sums + (first - batch.first * families_.size()) * count, end - first,
               {&observed_[first_brain], &inverse_lengths_[first_brain], &at_least_[first_brain], count},
               &largest_[first - range_.first]);
  }

  template <class Work>
  void for_each_batch(Index size, Work work) const {
    const Index end = divide_up(range_.end(), families_.size());
    for (Index first = range_.first / families_.size(); first < end; first += size)
      work(Block{0, first, std::min(size, end - first)});
  }

  /// How many steps may be summed in 32 bits: all, where Cauchy-Schwarz allows, and otherwise as many as if
  /// every value were the largest possible.
  [[nodiscard]] Index safe_stretch(const PairOrbits& orbits, const BrainPanels& panels) const {
    constexpr Index largest_sum = std::numeric_limits<std::int32_t>::max();
    const double model_square =
        std::pow(models_.length(model_), 2) + static_cast<double>(orbits.repeats() * pairs() * pairs());
    const Index largest_value = families_.size() * pairs();
    const bool all_fit =
        panels.longest * std::sqrt(static_cast<double>(families_.size()) * model_square) < largest_sum;
    return all_fit ? orbits.length() / 2 : largest_sum / (2 * largest_value * largest_value);
  }

  void run_in_16_bits() {
    constexpr Index batch_size = 12 * shuffle_tile;
    const Index members = families_.size();
    const PairOrbits orbits(families_);
    const BrainPanels panels(brains_, orbits, members);
    const Index stretch = safe_stretch(orbits, panels);
    ModelShuffler<std::int16_t> shuffler(models_, model_, families_);
    std::vector<std::int16_t> head(pairs() + 1);
    MatrixOf<std::int16_t> rows = MatrixOf<std::int16_t>::Zero(members * batch_size, orbits.length());
    std::vector<double> sums(batch_size * members * panels.width);
    for_each_batch(batch_size, [&](Block batch) {
      for (Index row = 0; row < batch.count; ++row) {
        shuffler.fill(batch.first + row, head.data());
        orbits.transform(head.data(), false, &rows(row, 0), batch_size * rows.cols());
      }
      for (Index first = 0; first < brains_.count(); first += panels.width) {
        for (Index member = 0; member < members; ++member) {
          multiply_panel({&rows(member * batch_size, 0), round_up(batch.count, shuffle_tile),
                          &panels.values[panels.start_of(first, member)], rows.cols() / 2, stretch,
                          &sums[member * panels.width], members * panels.width});
        }
        if (members > 1) combine_families(sums.data(), batch.count);
        score(sums.data(), batch, first, panels.width);
      }
    });
  }

  /// Each stretch is short enough for its sums to be exact in a double.
  void run_in_doubles() {
    const Index batch_size = std::clamp<Index>((Index{16} << 20) / pairs(), 8, 96);
    const Index stretch = std::min<Index>(2048, (Index{1} << 53) / (pairs() * pairs()));
    ModelShuffler<double> shuffler(models_, model_, families_);
    Matrix rows(batch_size, pairs());
    for_each_batch(batch_size, [&](Block batch) {
      for (Index row = 0; row < batch.count; ++row) shuffler.fill(batch.first + row, &rows(row, 0));
      MatrixOf<Index> exact = MatrixOf<Index>::Zero(batch.count, std::ssize(observed_));
      for (Index first = 0; first < pairs(); first += stretch) {
        const Index count = std::min(stretch, pairs() - first);
        const Matrix part = brains_.ranks().middleCols(first, count).cast<double>();
        exact.leftCols(part.rows()) +=
            numeric::product(rows.block(0, first, batch.count, count), part, {.transpose_b = true})
                .cast<Index>();
      }
      const Matrix sums = exact.cast<double>();
      score(sums.data(), batch, 0, sums.cols());
    });
  }

  const RankedRdms& brains_;
  const RankedRdms& models_;
  Index model_;
  const ShuffleFamilies& families_;
  Block range_;  // Of members.
  std::vector<double> observed_;
  std::vector<double> inverse_lengths_;
  std::vector<double> at_least_;
  std::vector<double> largest_;
};

}  // namespace

// Scaled in the same steps as the null, so that equal sums give equal values.
Vector observed_rho(const RankedRdms& brains, const RankedRdms& models, Index model) {
  Vector rho(brains.count());
  for (Index brain = 0; brain < brains.count(); ++brain) {
    const Index sum = rank_product(row_of(brains.ranks(), brain), row_of(models.ranks(), model));
    rho[brain] = static_cast<double>(sum) * (1 / brains.length(brain)) / models.length(model);
  }
  return rho;
}

void tally_shuffles(const RankedRdms& brains, const RankedRdms& models, Index model,
                    const ShuffleFamilies& families, Block range, std::span<std::int64_t> at_least,
                    std::span<double> null_max) {
  if (brains.count() == 0 || range.count == 0 || std::isnan(models.length(model))) return;
  ShuffleTally tally(brains, models, model, families, range);
  tally.run();
  tally.add_to(at_least, null_max);
}

void tally_shuffles(const RankedRdms& brains, const RankedRdms& models, Index model, const Shuffles& shuffles,
                    Block range, std::span<std::int64_t> at_least, std::span<double> null_max) {
  tally_shuffles(brains, models, model, ShuffleFamilies(shuffles, false, 0), range, at_least, null_max);
}

}  // namespace semcortex::rsa
