#include <cmath>

#include "motion/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "motion/motion_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::motion::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, lanes>;
using Pack = hn::Vec<Floats>;
constexpr Floats floats;
constexpr hn::RebindToSigned<Floats> integers;
constexpr Index pack_size = hn::MaxLanes(floats);
/// Two packs at a time give five waves enough independent sums to hide the latency of a multiply-add.
constexpr Index packs = pack_size < lanes ? 2 : 1;

/// For `count` waves from `first`: out + wave * out_stride = the weighted sum of inputs `step` apart.
template <Index first, Index count, class Taps>
HWY_INLINE void weighted_sums(const float* in, Index step, const Taps& taps, float* out, Index out_stride) {
  for (Index lane = 0; lane < lanes; lane += packs * pack_size) {
    std::array<Pack, count * packs> sums;
    sums.fill(hn::Zero(floats));
    for (const auto& [input, weights] : taps) {
      const float* const next = in + input * step + lane;
      for (Index wave = 0; wave < count; ++wave)
        for (Index pack = 0; pack < packs; ++pack)
          sums[wave * packs + pack] =
              hn::MulAdd(hn::LoadU(floats, next + pack * pack_size), hn::Set(floats, weights[first + wave]),
                         sums[wave * packs + pack]);
    }
    for (Index wave = 0; wave < count; ++wave)
      for (Index pack = 0; pack < packs; ++pack)
        hn::StoreU(sums[wave * packs + pack], floats, out + wave * out_stride + lane + pack * pack_size);
  }
}

/// A guess at x^(-1/3), good to 4%, from the bits of x: a third of them is 1/4 + 1/16 + 1/64 + ...
HWY_INLINE Pack rough_inverse_cube_root(Pack x) {
  auto third = hn::ShiftRight<2>(hn::BitCast(integers, x));
  third = hn::Add(third, hn::ShiftRight<2>(third));
  third = hn::Add(third, hn::ShiftRight<4>(third));
  third = hn::Add(third, hn::ShiftRight<8>(third));
  return hn::BitCast(floats, hn::Sub(hn::Set(integers, 0x54a21d2a), third));
}

/// How far x r^3 falls short of 1.
HWY_INLINE Pack shortfall(Pack x, Pack r) {
  return hn::NegMulAdd(hn::Mul(x, r), hn::Mul(r, r), hn::Set(floats, 1.0F));
}

/// The cube root takes two corrections by the binomial series and no division. Each has a loop of its own,
/// as one long chain of dependent steps would leave the processor waiting.
void to_lightness(std::span<const std::int32_t> luminances, float* out) {
  const auto constant = [](float value) { return hn::Set(floats, value); };
  const auto luminance_at = [&](std::size_t at) {
    return hn::Mul(hn::ConvertTo(floats, hn::LoadU(integers, &luminances[at])),
                   constant(1.0F / white_luminance));
  };
  const Pack knee = constant(216.0F / 24389);
  for (std::size_t at = 0; at < luminances.size(); at += pack_size) {
    const Pack x = hn::Max(luminance_at(at), knee);
    const Pack rough = rough_inverse_cube_root(x);
    const Pack error = shortfall(x, rough);
    const Pack series = hn::MulAdd(error, constant(2.0F / 9), constant(1.0F / 3));
    hn::StoreU(hn::MulAdd(hn::Mul(rough, error), series, rough), floats, out + at);
  }
  for (std::size_t at = 0; at < luminances.size(); at += pack_size) {
    const Pack x = luminance_at(at);
    const Pack inverse = hn::LoadU(floats, out + at);
    const Pack root = hn::Mul(hn::Mul(x, inverse), inverse);
    const Pack factor = hn::MulAdd(shortfall(x, inverse), constant(116.0F * 2 / 3), constant(116));
    const Pack bright = hn::MulSub(root, factor, constant(16));
    hn::StoreU(hn::IfThenElse(hn::Gt(x, knee), bright, hn::Mul(x, constant(24389.0F / 27))), floats,
               out + at);
  }
}

void filter_in_space(const float* frames, const SpatialTaps& taps, float* signals, Index out_stride) {
  // With two packs, nine signals would need more registers than there are.
  constexpr Index half = packs == 1 ? signals_per_position : 5;
  weighted_sums<0, half>(frames, lanes, taps, signals, out_stride);
  if constexpr (half < signals_per_position)
    weighted_sums<half, signals_per_position - half>(frames, lanes, taps, signals + half * out_stride,
                                                     out_stride);
}

/// The squared amplitudes of a position's filters, from each signal filtered by each wave in time.
HWY_INLINE void squared_amplitudes(const float* filtered, float* out, Index out_stride) {
  const auto part = [&](Index signal, Index wave) {
    return hn::LoadU(floats, filtered + (signal * wave_count + wave) * lanes);
  };
  const auto store = [&](Index kind, Pack real, Pack imaginary) {
    hn::StoreU(hn::MulAdd(real, real, hn::Mul(imaginary, imaginary)), floats, out + kind * out_stride);
  };
  constexpr Index plain = signals_per_position - 1;
  store(plain_kind_of(0), part(plain, envelope), hn::Zero(floats));
  for (Index turn = 0; turn < orientation_count; ++turn)
    store(kind_of(turn, 0, false), part(2 * turn, envelope), part(2 * turn + 1, envelope));
  for (const Index rate : {1, 2}) {
    const Index cosine = rate == 1 ? cos_2hz : cos_4hz;
    store(plain_kind_of(rate), part(plain, cosine), part(plain, cosine + 1));
    for (Index turn = 0; turn < orientation_count; ++turn) {
      const Pack cc = part(2 * turn, cosine), cs = part(2 * turn, cosine + 1);
      const Pack sc = part(2 * turn + 1, cosine), ss = part(2 * turn + 1, cosine + 1);
      store(kind_of(turn, rate, false), hn::Sub(cc, ss), hn::Add(cs, sc));
      store(kind_of(turn, rate, true), hn::Add(cc, ss), hn::Sub(cs, sc));
    }
  }
}

void log_energies(const float* signals, Index in_stride, const TemporalTaps& taps, Index frames, float* out,
                  Index out_stride) {
  std::array<float, signals_per_position * wave_count * lanes> filtered;
  for (Index frame = 0; frame < frames; frame += lanes) {
    for (Index signal = 0; signal < signals_per_position; ++signal)
      weighted_sums<0, wave_count>(signals + signal * in_stride + frame, 1, taps,
                                   &filtered[signal * wave_count * lanes], lanes);
    for (Index lane = 0; lane < lanes; lane += pack_size)
      squared_amplitudes(&filtered[lane], out + frame + lane, out_stride);
  }
  for (Index kind = 0; kind <= plain_kind_of(2); ++kind)
    for (float* at = out + kind * out_stride; at < out + kind * out_stride + frames; at += pack_size)
      hn::StoreU(hn::Log(floats, hn::Add(hn::Sqrt(hn::LoadU(floats, at)), hn::Set(floats, 1e-5F))), floats,
                 at);
}

/// Blends `count` packs of `tag`'s size, from byte `at` of each row.
template <Index count, class Tag>
HWY_INLINE void blend_packs(Tag tag, const std::uint8_t* rows, std::span<const float> weights,
                            std::span<std::uint8_t> out, Index at) {
  const hn::Rebind<std::uint8_t, Tag> bytes;
  const hn::RebindToSigned<Tag> widened;
  constexpr Index size = hn::MaxLanes(tag);
  std::array<hn::Vec<Tag>, count> sums;
  sums.fill(hn::Zero(tag));
  for (const float weight : weights) {
    for (Index pack = 0; pack < count; ++pack) {
      const auto levels =
          hn::ConvertTo(tag, hn::PromoteTo(widened, hn::LoadU(bytes, rows + at + pack * size)));
      sums[pack] = hn::MulAdd(levels, hn::Set(tag, weight), sums[pack]);
    }
    rows += out.size();
  }
  for (Index pack = 0; pack < count; ++pack)
    hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(sums[pack])), bytes, &out[at + pack * size]);
}

void blend_rows(const std::uint8_t* rows, std::span<const float> weights, std::span<std::uint8_t> out) {
  Index at = 0;
  for (; at + 6 * pack_size <= std::ssize(out); at += 6 * pack_size)
    blend_packs<6>(floats, rows, weights, out, at);
  for (; at < std::ssize(out); ++at) blend_packs<1>(hn::CappedTag<float, 1>(), rows, weights, out, at);
}

}  // namespace semcortex::motion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::motion {

HWY_EXPORT(to_lightness);
HWY_EXPORT(filter_in_space);
HWY_EXPORT(log_energies);
HWY_EXPORT(blend_rows);

void to_lightness(std::span<const std::int32_t> luminances, float* out) {
  HWY_DYNAMIC_DISPATCH(to_lightness)(luminances, out);
}

void filter_in_space(const float* frames, const SpatialTaps& taps, float* signals, Index out_stride) {
  HWY_DYNAMIC_DISPATCH(filter_in_space)(frames, taps, signals, out_stride);
}

void log_energies(const float* signals, Index in_stride, const TemporalTaps& taps, Index frames, float* out,
                  Index out_stride) {
  HWY_DYNAMIC_DISPATCH(log_energies)(signals, in_stride, taps, frames, out, out_stride);
}

void blend_rows(const std::uint8_t* rows, std::span<const float> weights, std::span<std::uint8_t> out) {
  HWY_DYNAMIC_DISPATCH(blend_rows)(rows, weights, out);
}

}  // namespace semcortex::motion
#endif
