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
#elif HWY_TARGET == HWY_EMU128
  for (std::size_t lane = 0; lane < std::size(c.raw); ++lane)
    c.raw[lane] = std::fma(a.raw[lane], b.raw[lane], c.raw[lane]);
  return c;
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
    const std::size_t bytes = (voxels_ + width_ + 3) * width_ * sizeof(T) + run_length() * sizeof(T);
    workspace.resize(std::max(workspace.size(), bytes + alignment));
    void* start = workspace.data();
    std::size_t room = workspace.size();
    gram_ = static_cast<T*>(std::align(alignment, bytes, start, room));
    means_ = gram_ + width_ * width_;
    scales_ = means_ + width_;
    squares_ = scales_ + width_;
    rows_ = squares_ + width_;
    run_ = rows_ + voxels_ * width_;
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
    for (Index c = 0; c < width_;) {
      const Index left = (width_ - c) / lanes();
      c += lanes() * (left >= 4   ? measure<4>(c, scaling)
                      : left == 3 ? measure<3>(c, scaling)
                                  : measure<1>(c, scaling));
    }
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

  /// Rows of the triangle are too short to add one by one, so they are first joined into runs.
  void add_distances(double weight, double* HWY_RESTRICT rdm) {
    for (Index c = 0; c < conditions_; ++c)
      squares_[c] = scales_[c] == 0 ? std::numeric_limits<T>::quiet_NaN() : gram_[c * width_ + c];
    T* HWY_RESTRICT const run = run_;
    const T* const squares = squares_;
    const Index conditions = conditions_;
    for (Index i = 0; i + 1 < conditions;) {
      Index count = 0;
      for (; i + 1 < conditions && count < least_run; count += conditions - ++i) {
        const T* const products = gram_ + i * width_;
        const auto own = hn::Set(tag, squares[i]);
        for (Index j = i + 1; j < conditions; j += lanes()) {
          const auto product = hn::LoadU(tag, products + j);
          const auto both = hn::Add(own, hn::LoadU(tag, squares + j));
          hn::StoreU(hn::Sub(both, hn::Add(product, product)), tag, run + count + j - i - 1);
        }
      }
      for (Index pair = 0; pair < count; ++pair) rdm[pair] += weight * run[pair];
      rdm += count;
    }
  }

 private:
  static constexpr hn::ScalableTag<T> tag{};
  static constexpr Index tile_rows = 4;
  static constexpr Index least_run = 1024;
  static constexpr std::size_t alignment = 64;
  static Index lanes() { return static_cast<Index>(hn::Lanes(tag)); }
  [[nodiscard]] Index run_length() const { return least_run + width_ + lanes(); }
  [[nodiscard]] T* row(Index voxel) const { return rows_ + voxel * width_; }

  /// Sums are taken about the first voxel, so that a constant pattern has exactly no variance.
  template <Index vectors>
  Index measure(Index first, Scaling scaling) {
    const bool centred = scaling == Scaling::centred_unit_length;
    hn::Vec<decltype(tag)> origins[vectors];
    hn::Vec<decltype(tag)> sums[vectors];
    hn::Vec<decltype(tag)> squares[vectors];
    for (Index k = 0; k < vectors; ++k) {
      origins[k] = centred ? hn::Load(tag, row(0) + first + k * lanes()) : hn::Zero(tag);
      sums[k] = squares[k] = hn::Zero(tag);
    }
    for (Index v = 0; v < voxels_ && scaling != Scaling::none; ++v) {
      for (Index k = 0; k < vectors; ++k) {
        const auto value = hn::Sub(hn::Load(tag, row(v) + first + k * lanes()), origins[k]);
        sums[k] = hn::Add(sums[k], value);
        squares[k] = fused(value, value, squares[k]);
      }
    }
    const auto one = hn::Set(tag, 1);
    for (Index k = 0; k < vectors; ++k) {
      const auto mean = centred ? hn::Div(sums[k], hn::Set(tag, static_cast<T>(voxels_))) : hn::Zero(tag);
      const auto square = fused(hn::Neg(sums[k]), mean, squares[k]);
      const auto scale = hn::IfThenElseZero(hn::Gt(square, hn::Zero(tag)), hn::Div(one, hn::Sqrt(square)));
      hn::Store(hn::Add(origins[k], mean), tag, means_ + first + k * lanes());
      hn::Store(scaling == Scaling::none ? one : scale, tag, scales_ + first + k * lanes());
    }
    return vectors;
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
  T* run_;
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
