#include "rsa/distance_kernel.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rsa/distance_kernel.cpp"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::rsa::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// a b + c, rounded once on every path, so that a CPU without the instruction gives the same ranks.
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
#if HWY_TARGET == HWY_SCALAR
  return V(std::fma(a.raw, b.raw, c.raw));
#else
  return hn::MulAdd(a, b, c);
#endif
}

/// Patterns as the columns of aligned, padded rows, and their Gram matrix.
template <class T>
class GramWork {
 public:
  GramWork(const PatternColumns<T>& patterns, std::vector<std::byte>& workspace)
      : conditions_(patterns.conditions),
        voxels_(std::ssize(patterns.voxels)),
        width_(round_up(conditions_, std::max(lanes(), tile_rows))) {
    const std::size_t bytes = (voxels_ + width_ + 3) * width_ * sizeof(T);
    workspace.resize(std::max(workspace.size(), bytes + alignment));
    void* start = workspace.data();
    std::size_t room = workspace.size();
    gram_ = static_cast<T*>(std::align(alignment, bytes, start, room));
    means_ = gram_ + width_ * width_;
    scales_ = means_ + width_;
    squares_ = scales_ + width_;
    rows_ = squares_ + width_;
    for (Index v = 0; v < voxels_; ++v) {
      for (Index pad = width_ - lanes(); pad + lanes() > conditions_ && pad >= 0; pad -= lanes())
        hn::Store(hn::Zero(tag), tag, row(v) + pad);
      std::memcpy(row(v), patterns.values + patterns.voxels[v] * patterns.voxel_stride,
                  conditions_ * sizeof(T));
    }
  }

  /// Also takes the first pattern from them all. That changes no distance, but keeps the digits of patterns
  /// that are nearly alike, as raw BOLD ones are.
  void scale(Scaling scaling) {
    for (Index c = 0; c < width_; c += lanes()) measure(c, scaling);
    for (Index v = 0; v < voxels_; ++v) {
      T* const values = row(v);
      const auto first = hn::Set(tag, (values[0] - means_[0]) * scales_[0]);
      for (Index c = 0; c < width_; c += lanes()) {
        const auto centred = hn::Sub(hn::Load(tag, values + c), hn::Load(tag, means_ + c));
        hn::Store(hn::Sub(hn::Mul(centred, hn::Load(tag, scales_ + c)), first), tag, values + c);
      }
    }
  }

  /// The upper triangle, over as many voxels at a time as stay in the cache.
  void multiply() {
    constexpr Index voxels_at_once = 128;
    for (Index index = 0; index * voxels_at_once < voxels_; ++index) {
      const Block part = block_at(index, voxels_at_once, voxels_);
      for (Index i = 0; i < conditions_; i += tile_rows) {
        for (Index j = i / lanes() * lanes(); j < width_;) {
          const Index left = (width_ - j) / lanes();
          j += lanes() * (left == 1                ? tile<1>(part, i, j)
                          : left == 2 || left == 4 ? tile<2>(part, i, j)
                                                   : tile<3>(part, i, j));
        }
      }
    }
  }

  void add_distances(double weight, double* HWY_RESTRICT rdm) {
    T* HWY_RESTRICT const squares = squares_;
    for (Index c = 0; c < conditions_; ++c)
      squares[c] = scales_[c] == 0 ? std::numeric_limits<T>::quiet_NaN() : gram_[c * width_ + c];
    for (Index i = 0; i < conditions_; ++i) {
      const T* HWY_RESTRICT const products = gram_ + i * width_;
      for (Index j = i + 1; j < conditions_; ++j)
        *rdm++ += weight * (squares[i] + squares[j] - 2 * products[j]);
    }
  }

 private:
  static constexpr hn::ScalableTag<T> tag{};
  static constexpr Index tile_rows = 4;
  static constexpr std::size_t alignment = 64;
  static Index lanes() { return static_cast<Index>(hn::Lanes(tag)); }
  [[nodiscard]] T* row(Index voxel) const { return rows_ + voxel * width_; }

  /// Sums are taken about the first voxel, so that a constant pattern has exactly no variance.
  void measure(Index c, Scaling scaling) {
    const bool centred = scaling == Scaling::centred_unit_length;
    const auto origin = centred ? hn::Load(tag, row(0) + c) : hn::Zero(tag);
    auto sum = hn::Zero(tag);
    auto square = hn::Zero(tag);
    for (Index v = 0; v < voxels_ && scaling != Scaling::none; ++v) {
      const auto value = hn::Sub(hn::Load(tag, row(v) + c), origin);
      sum = hn::Add(sum, value);
      square = fused(value, value, square);
    }
    const auto mean = centred ? hn::Div(sum, hn::Set(tag, static_cast<T>(voxels_))) : hn::Zero(tag);
    square = fused(hn::Neg(sum), mean, square);
    const auto one = hn::Set(tag, 1);
    const auto scale = hn::IfThenElseZero(hn::Gt(square, hn::Zero(tag)), hn::Div(one, hn::Sqrt(square)));
    hn::Store(hn::Add(origin, mean), tag, means_ + c);
    hn::Store(scaling == Scaling::none ? one : scale, tag, scales_ + c);
  }

  template <Index vectors>
  Index tile(Block part, Index i, Index j) {
    hn::Vec<decltype(tag)> sums[tile_rows][vectors];
    T* const corner = gram_ + i * width_ + j;
    for (Index r = 0; r < tile_rows; ++r) {
      for (Index k = 0; k < vectors; ++k)
        sums[r][k] = part.index == 0 ? hn::Zero(tag) : hn::Load(tag, corner + r * width_ + k * lanes());
    }
    for (const T* values = row(part.first); values != row(part.end()); values += width_) {
      for (Index r = 0; r < tile_rows; ++r) {
        const auto left = hn::Set(tag, values[i + r]);
        for (Index k = 0; k < vectors; ++k)
          sums[r][k] = fused(left, hn::Load(tag, values + j + k * lanes()), sums[r][k]);
      }
    }
    for (Index r = 0; r < tile_rows; ++r) {
      for (Index k = 0; k < vectors; ++k) hn::Store(sums[r][k], tag, corner + r * width_ + k * lanes());
    }
    return vectors;
  }

  Index conditions_;
  Index voxels_;
  Index width_;
  T* gram_;
  T* means_;
  T* scales_;
  T* squares_;
  T* rows_;
};

template <class T>
void add_distances(const PatternColumns<T>& patterns, Scaling scaling, double weight, double* rdm,
                   std::vector<std::byte>& workspace) {
  GramWork<T> work(patterns, workspace);
  work.scale(scaling);
  work.multiply();
  work.add_distances(weight, rdm);
}

void add_float_distances(const PatternColumns<float>& patterns, Scaling scaling, double weight, double* rdm,
                         std::vector<std::byte>& workspace) {
  add_distances(patterns, scaling, weight, rdm, workspace);
}

void add_double_distances(const PatternColumns<double>& patterns, Scaling scaling, double weight, double* rdm,
                          std::vector<std::byte>& workspace) {
  add_distances(patterns, scaling, weight, rdm, workspace);
}

}  // namespace semcortex::rsa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::rsa {

HWY_EXPORT(add_float_distances);
HWY_EXPORT(add_double_distances);

void add_squared_distances(const PatternColumns<float>& patterns, Scaling scaling, double weight,
                           std::span<double> rdm, std::vector<std::byte>& workspace) {
  HWY_DYNAMIC_DISPATCH(add_float_distances)(patterns, scaling, weight, rdm.data(), workspace);
}

void add_squared_distances(const PatternColumns<double>& patterns, Scaling scaling, double weight,
                           std::span<double> rdm, std::vector<std::byte>& workspace) {
  HWY_DYNAMIC_DISPATCH(add_double_distances)(patterns, scaling, weight, rdm.data(), workspace);
}

}  // namespace semcortex::rsa
#endif
