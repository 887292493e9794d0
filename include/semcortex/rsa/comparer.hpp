#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "semcortex/core/matrix.hpp"
#include "semcortex/rsa/value_sorter.hpp"

namespace semcortex::rsa {

/// The whitened forms allow for the dependence between pairs that share a condition (Diedrichsen et al.
/// 2021).
enum class Comparison { spearman, pearson, rho_a, tau_a, tau_b, cosine, whitened_pearson, whitened_cosine };

/// For all but Kendall's taus, the comparison is the dot product of two prepared RDMs.
constexpr bool is_dot_product(Comparison how) { return how != Comparison::tau_a && how != Comparison::tau_b; }

constexpr bool uses_ranks(Comparison how) {
  return how == Comparison::spearman || how == Comparison::rho_a || !is_dot_product(how);
}

/// Compares RDMs of one size in one way. Each RDM is prepared once, brains and models alike.
/// It holds a workspace, so one thread at a time may use it.
class Comparer {
 public:
  /// `kept` marks the pairs to use (all if empty). With `copies`, each condition counts that many times (at
  /// least once), as in a bootstrap sample whose pairs of a condition with itself are left out.
  Comparer(Comparison how, Index conditions, std::span<const std::uint8_t> kept = {},
           std::span<const Index> copies = {});

  [[nodiscard]] Comparison how() const { return how_; }
  [[nodiscard]] Index pairs() const { return weights_.size(); }

  /// If so, preparing and relabelling may be done in either order.
  [[nodiscard]] bool treats_pairs_alike() const { return alike_; }

  /// One value a pair, zero for those left out. All NaN if a kept pair is NaN or the comparison is undefined
  /// (a constant RDM; for the cosines, a zero one).
  [[nodiscard]] Vector prepare(std::span<const double> rdm) const;

  /// The two halves of `prepare` for a rank comparison. The first gives mid-ranks less their mean.
  [[nodiscard]] Vector centred_ranks(std::span<const double> rdm) const;
  [[nodiscard]] Vector prepare_ranks(Vector ranks) const;

  [[nodiscard]] double compare(const Vector& prepared, const Vector& other_prepared) const;

  /// Every prepared row of `brains` with every one of `models`, as one matrix product where it can be.
  void compare_rows(ConstMatrixRefF brains, ConstMatrixRefF models, MatrixRefF out) const;

 private:
  void prepare_whitening(std::span<const Index> copies);
  void whiten(Vector& values) const;

  Comparison how_;
  Index conditions_;
  Vector weights_;
  Vector root_weights_;
  double total_weight_;
  bool alike_;
  Matrix whitening_;  // Conditions x conditions.
  std::vector<std::uint32_t> kept_pairs_;
  mutable ValueSorter sorter_;
};

}  // namespace semcortex::rsa
