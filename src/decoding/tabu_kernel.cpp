#include "decoding/tabu_kernel.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decoding/tabu_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::decoding::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, swap_row_multiple>;
constexpr float never = -std::numeric_limits<float>::infinity();

// Loops run down columns of vectors, so that a column's operands stay in registers.
void spread(const SwapTables& tables, const float* HWY_RESTRICT a, const float* HWY_RESTRICT b) {
  const Floats d;
  const Index size = tables.size;
  const Index stride = tables.stride;
  for (Index j = 0; j < size; j += static_cast<Index>(hn::Lanes(d))) {
    float* HWY_RESTRICT fit = tables.fit + j;
    float* HWY_RESTRICT gain = tables.gain + j;
    const auto a_j = hn::LoadU(d, a + j);
    const auto b_j = hn::LoadU(d, b + j);
    for (Index i = 0; i <= j; ++i)
      hn::Store(hn::MulAdd(hn::Set(d, a[i]), b_j, hn::Load(d, fit + i * stride)), d, fit + i * stride);
    for (Index i = j + 1; i < size; ++i) {
      const auto a_i = hn::Set(d, a[i]);
      hn::Store(hn::MulAdd(a_i, b_j, hn::Load(d, fit + i * stride)), d, fit + i * stride);
      const auto old = hn::Load(d, gain + i * stride);
      hn::Store(hn::NegMulAdd(hn::Sub(a_i, a_j), hn::Sub(hn::Set(d, b[i]), b_j), old), d, gain + i * stride);
    }
  }
}

/// The first swap that is free at `step` and has that gain, in the vectors that start at column j.
Swap locate(const SwapTables& tables, Index j, float step, float gain) {
  const Floats d;
  for (Index i = j + 1; i < tables.size; ++i) {
    const Index at = i * tables.stride + j;
    const auto found = hn::And(hn::Eq(hn::Load(d, tables.gain + at), hn::Set(d, gain)),
                               hn::Le(hn::Load(d, tables.free_at + at), hn::Set(d, step)));
    if (!hn::AllFalse(d, found)) return {i, j + hn::FindFirstTrue(d, found)};
  }
  return {};
}

Swap choose(const SwapTables& tables, float step, float record_gain) {
  const Floats d;
  const auto now = hn::Set(d, step);
  const auto none = hn::Set(d, never);
  auto largest = none;
  float best = never;
  Index best_column = 0;
  for (Index j = 0; j + 1 < tables.size; j += static_cast<Index>(hn::Lanes(d))) {
    auto largest_free = none;
    for (Index at = (j + 1) * tables.stride + j; at < tables.size * tables.stride; at += tables.stride) {
      const auto gain = hn::Load(d, tables.gain + at);
      largest = hn::Max(largest, gain);
      largest_free =
          hn::Max(largest_free, hn::IfThenElse(hn::Le(hn::Load(d, tables.free_at + at), now), gain, none));
    }
    const float top = hn::GetLane(hn::MaxOfLanes(d, largest_free));
    best_column = top > best ? j : best_column;
    best = top > best ? top : best;
  }
  const float top = hn::GetLane(hn::MaxOfLanes(d, largest));
  const bool lift_tabu = top > best && (top > record_gain || best == never);
  return lift_tabu ? choose(tables, -never, record_gain) : locate(tables, best_column, step, best);
}

}  // namespace semcortex::decoding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::decoding {

HWY_EXPORT(spread);
HWY_EXPORT(choose);

void spread_swap(const SwapTables& tables, const float* a, const float* b) {
  HWY_DYNAMIC_DISPATCH(spread)(tables, a, b);
}

Swap best_swap(const SwapTables& tables, float step, float record_gain) {
  return HWY_DYNAMIC_DISPATCH(choose)(tables, step, record_gain);
}

}  // namespace semcortex::decoding
#endif
