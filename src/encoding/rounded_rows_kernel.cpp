#include <algorithm>
#include <array>
#include <cstring>

#include "encoding/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encoding/rounded_rows_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "encoding/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace semcortex::encoding::HWY_NAMESPACE {

/// Up to `panel_rows` rows times one strip. `out` gets a whole tile.
HWY_INLINE void multiply_some_rows(Strided<const std::int16_t> rows, std::span<const Index> chosen,
                                   const float* right, Index pairs, float* out) {
  std::array<const std::int16_t*, panel_rows> starts{};
  for (Index row = 0; row < panel_rows; ++row)
    starts[row] = rows.row(chosen[std::min(row, std::ssize(chosen) - 1)]);
  const auto word = [&](Index row, Index step) {
    float pair = 0;
    std::memcpy(&pair, starts[row] + 2 * step, sizeof pair);
    return pair;
  };
  multiply_tile(ints, word, right, pairs, [&](Index row, Index half, hn::Vec<Ints> sums) HWY_ATTR {
    hn::Store(hn::ConvertTo(floats, sums) * hn::Load(floats, right + pairs * strip + half), floats,
              out + row * strip + half);
  });
}

void multiply_rows(Strided<const std::int16_t> rows, std::span<const Index> chosen,
                   Strided<const float> right, Strided<float> out) {
  constexpr Index cached_rows = 4 * panel_rows;
  const StripBuffer strips = quantised_strips(right, std::array{Block{0, 0, right.rows}});
  const StripBuffer tile = strip_of(panel_rows);
  for (Index top = 0; top < out.rows; top += cached_rows)
    for (Index column = 0; column < out.columns; column += strip)
      for (Index first = top; first < std::min(top + cached_rows, out.rows); first += panel_rows) {
        multiply_some_rows(rows, chosen.subspan(first), strips.get() + column * quantised_depth(right.rows),
                           divide_up(right.rows, 2), tile.get());
        for (Index row = 0; row < std::min(panel_rows, out.rows - first); ++row)
          std::copy_n(tile.get() + row * strip, std::min(strip, out.columns - column),
                      out.row(first + row) + column);
      }
}

}  // namespace semcortex::encoding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::encoding {

HWY_EXPORT(multiply_rows);

void multiply_rounded(Strided<const std::int16_t> rows, std::span<const Index> chosen,
                      Strided<const float> right, Strided<float> out) {
  if (out.rows > 0 && out.columns > 0) HWY_DYNAMIC_DISPATCH(multiply_rows)(rows, chosen, right, out);
}

}  // namespace semcortex::encoding
#endif
