#include "semcortex/rsa/rank_null.hpp"

#include <cmath>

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

/// Makes the relabelled copies of one model.
template <class T>
class ModelShuffler {
 public:
  ModelShuffler(const RankedRdms& models, Index model, const Shuffles& shuffles)
      : shuffles_(&shuffles), order_(models.conditions()) {
    const Vector ranks = models.ranks().row(model).cast<double>();
    square_ = square_form(values_of(ranks)).cast<T>();
  }

  void fill(Block batch, MatrixOf<T>& rows) {
    const Index conditions = square_.rows();
    for (Index row = 0; row < batch.count; ++row) {
      shuffles_->fill(batch.first + row, order_);
      const Index* const order = order_.data();
      T* out = &rows(row, 0);
      for (Index i = 0; i < conditions; ++i) {
        const T* const source = &square_(order[i], 0);
#pragma GCC unroll 4
        for (Index j = i + 1; j < conditions; ++j) *out++ = source[order[j]];
      }
    }
  }

 private:
  const Shuffles* shuffles_;
  std::vector<Index> order_;
  MatrixOf<T> square_;
};

/// The counts and maxima of one model's shuffles, with the brains padded to whole panels.
class ShuffleTally {
 public:
  ShuffleTally(const RankedRdms& brains, const RankedRdms& models, Index model, Block range)
      : brains_(brains),
        models_(models),
        model_(model),
        range_(range),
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

  void run(const Shuffles& shuffles) {
    brains_.ranks().cols() <= std::numeric_limits<std::int16_t>::max() ? run_in_16_bits(shuffles)
                                                                       : run_in_doubles(shuffles);
  }

  void add_to(std::span<std::int64_t> at_least, std::span<double> null_max) const {
    for (Index brain = 0; brain < brains_.count(); ++brain)
      at_least[brain] += static_cast<std::int64_t>(at_least_[brain]);
    for (Index i = 0; i < range_.count; ++i)
      null_max[i] = std::max(null_max[i], largest_[i] / models_.length(model_));
  }

 private:
  void score(const double* sums, Block batch, Index first_brain, Index count) {
    score_sums(sums, batch.count,
               {&observed_[first_brain], &inverse_lengths_[first_brain], &at_least_[first_brain], count},
               &largest_[batch.first - range_.first]);
  }

  template <class Work>
  void for_each_batch(Index size, Work work) const {
    for (Index first = range_.first; first < range_.end(); first += size)
      work(Block{0, first, std::min(size, range_.end() - first)});
  }

  [[nodiscard]] std::vector<std::int16_t> packed_panels(Index steps, Index width) const {
    std::vector<std::int16_t> panels(observed_.size() * steps * 2);
    for (Index brain = 0; brain < brains_.count(); ++brain) {
      std::int16_t* const column = &panels[2 * (brain / width * width * steps + brain % width)];
      const std::span<const std::int32_t> ranks = row_of(brains_.ranks(), brain);
      for (std::size_t pair = 0; pair < ranks.size(); ++pair)
        column[pair / 2 * 2 * width + pair % 2] = static_cast<std::int16_t>(ranks[pair]);
    }
    return panels;
  }

  void run_in_16_bits(const Shuffles& shuffles) {
    constexpr Index batch_size = 24 * shuffle_tile;
    constexpr Index largest_sum = std::numeric_limits<std::int32_t>::max();
    const Index pairs = brains_.ranks().cols();
    const Index steps = divide_up(pairs, 2);
    const Index width = panel_width();
    // No rank exceeds `pairs`, and no partial sum the squared length of untied ranks.
    const Index stretch =
        pairs * pairs * pairs / 3 <= largest_sum ? steps : largest_sum / (2 * pairs * pairs);
    const std::vector<std::int16_t> panels = packed_panels(steps, width);
    ModelShuffler<std::int16_t> shuffler(models_, model_, shuffles);
    MatrixOf<std::int16_t> rows = MatrixOf<std::int16_t>::Zero(batch_size, 2 * steps);
    std::vector<double> sums(batch_size * width);
    for_each_batch(batch_size, [&](Block batch) {
      shuffler.fill(batch, rows);
      for (Index first = 0; first < brains_.count(); first += width) {
        multiply_panel(rows.data(), round_up(batch.count, shuffle_tile), &panels[2 * first * steps], steps,
                       stretch, sums.data());
        score(sums.data(), batch, first, width);
      }
    });
  }

  /// Each stretch is short enough for its sums to be exact in a double.
  void run_in_doubles(const Shuffles& shuffles) {
    const Index pairs = brains_.ranks().cols();
    const Index batch_size = std::clamp<Index>((Index{16} << 20) / pairs, 8, 96);
    const Index stretch = std::min<Index>(2048, (Index{1} << 53) / (pairs * pairs));
    ModelShuffler<double> shuffler(models_, model_, shuffles);
    Matrix rows(batch_size, pairs);
    for_each_batch(batch_size, [&](Block batch) {
      shuffler.fill(batch, rows);
      MatrixOf<Index> exact = MatrixOf<Index>::Zero(batch.count, std::ssize(observed_));
      for (Index first = 0; first < pairs; first += stretch) {
        const Index count = std::min(stretch, pairs - first);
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
  Block range_;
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

void tally_shuffles(const RankedRdms& brains, const RankedRdms& models, Index model, const Shuffles& shuffles,
                    Block range, std::span<std::int64_t> at_least, std::span<double> null_max) {
  if (brains.count() == 0 || std::isnan(models.length(model))) return;
  ShuffleTally tally(brains, models, model, range);
  tally.run(shuffles);
  tally.add_to(at_least, null_max);
}

}  // namespace semcortex::rsa
