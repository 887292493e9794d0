#pragma once

#include <span>

#include "semcortex/core/error.hpp"
#include "semcortex/core/index.hpp"

namespace semcortex::io {

/// A box within an array.
struct Slab {
  Shape start;
  Shape count;

  static Slab whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }

  /// Rows `first` to `first + count - 1` of the slowest axis.
  static Slab rows(const Shape& shape, Index first, Index count) {
    Slab slab = whole(shape);
    slab.start[0] = first;
    slab.count[0] = count;
    return slab;
  }
};

/// Stored numbers of any type and format. Axes are as the language that wrote the file shows them, and
/// slabs come back with the last axis fastest.
class Array {
 public:
  virtual ~Array() = default;

  [[nodiscard]] virtual Shape shape() const = 0;
  virtual void read(const Slab& slab, std::span<float> out) const = 0;
  virtual void read(const Slab& slab, std::span<double> out) const = 0;

  /// Whether the numbers are stored as unsigned bytes. Only then may they be read as such, with a plain copy.
  [[nodiscard]] virtual bool holds_bytes() const { return false; }
  virtual void read_bytes(const Slab& /*slab*/, std::span<std::uint8_t> /*out*/) const {
    ensure(false, "an array of bytes");
  }

  /// The shape of the pieces that are read or inflated whole; empty if any slab is cheap to read.
  [[nodiscard]] virtual Shape chunk_shape() const { return {}; }
};

}  // namespace semcortex::io
