#include "io/arrays.hpp"

#include <algorithm>
#include <cstring>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/numeric/transposition.hpp"

namespace semcortex::io {
namespace {

Shape reversed(Shape shape) {
  std::ranges::reverse(shape);
  return shape;
}

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (Index axis = std::ssize(shape) - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/// The offset of the `number`th combination of the first `axes` axes.
Index offset_of_combination(Index number, const Shape& count, const Shape& strides, Index axes) {
  Index offset = 0;
  for (Index axis = axes - 1; axis >= 0; number /= count[axis--])
    offset += number % count[axis] * strides[axis];
  return offset;
}

class PackedArray : public Array {
 public:
  PackedArray(Shape shape, StoredType type, ByteSource source)
      : shape_(std::move(shape)), type_(type), source_(std::move(source)) {}

  [[nodiscard]] Shape shape() const override { return shape_; }
  void read(const Slab& slab, std::span<float> out) const override { read_runs(slab, out); }
  void read(const Slab& slab, std::span<double> out) const override { read_runs(slab, out); }
  [[nodiscard]] bool holds_bytes() const override { return type_.element == element_type_of<std::uint8_t>; }
  void read_bytes(const Slab& slab, std::span<std::uint8_t> out) const override { read_runs(slab, out); }

 private:
  template <class T>
  void read_runs(const Slab& slab, std::span<T> out) const {
    constexpr Index longest_run = Index{1} << 16;
    ensure(element_count(slab.count) == std::ssize(out), "room for a slab");
    const Shape strides = strides_of(shape_);
    const Index origin = std::inner_product(slab.start.begin(), slab.start.end(), strides.begin(), Index{0});
    Index outer_axes = std::ssize(shape_);
    Index run = 1;
    while (outer_axes > 0 && run == strides[outer_axes - 1]) run *= slab.count[--outer_axes];

    std::vector<std::byte> scratch;
    for (Index done = 0; done < std::ssize(out);) {
      const Index first =
          origin + offset_of_combination(done / run, slab.count, strides, outer_axes) + done % run;
      const Index count = std::min(longest_run, run - done % run);
      const Index bytes = type_.element.bytes;
      const std::byte* const stored = source_(first * bytes, count * bytes, scratch);
      if constexpr (sizeof(T) == 1)
        std::memcpy(&out[done], stored, count);
      else
        decode_elements(stored, type_, out.subspan(done, count));
      done += count;
    }
  }

  Shape shape_;
  StoredType type_;
  ByteSource source_;
};

class ReversedArray : public Array {
 public:
  explicit ReversedArray(std::unique_ptr<Array> stored) : stored_(std::move(stored)) {}

  [[nodiscard]] Shape shape() const override { return reversed(stored_->shape()); }
  [[nodiscard]] Shape chunk_shape() const override { return reversed(stored_->chunk_shape()); }
  void read(const Slab& slab, std::span<float> out) const override { read_turned(slab, out); }
  void read(const Slab& slab, std::span<double> out) const override { read_turned(slab, out); }

  std::unique_ptr<Array> release() { return std::move(stored_); }

 private:
  template <class T>
  void read_turned(const Slab& slab, std::span<T> out) const {
    const Shape stored_count = reversed(slab.count);
    Eigen::VectorX<T> stored(out.size());
    stored_->read({reversed(slab.start), stored_count}, values_of(stored));
    if (out.empty()) return;
    const Shape from = reversed(strides_of(stored_count));
    const Shape to = strides_of(slab.count);
    Shape middle = slab.count;
    middle.front() = middle.back() = 1;
    const Index axes = std::ssize(middle);
    for (Index plane = 0; plane < element_count(middle); ++plane)
      numeric::transpose(&stored[offset_of_combination(plane, middle, from, axes)], from.back(),
                         &out[offset_of_combination(plane, middle, to, axes)], to.front(), slab.count.front(),
                         slab.count.back());
  }

  std::unique_ptr<Array> stored_;
};

}  // namespace

std::unique_ptr<Array> packed_array(Shape shape, StoredType type, ByteSource source) {
  return std::make_unique<PackedArray>(std::move(shape), type, std::move(source));
}

std::unique_ptr<Array> with_axes_reversed(std::unique_ptr<Array> array) {
  if (auto* const turned = dynamic_cast<ReversedArray*>(array.get())) return turned->release();
  return array->shape().size() < 2 ? std::move(array) : std::make_unique<ReversedArray>(std::move(array));
}

Index checked_byte_count(const Shape& shape, Index element_bytes) {
  constexpr double petabyte = 0x1p50;
  auto bound = static_cast<double>(element_bytes);
  for (const Index size : shape)
    bound *= size < 0 ? 2 * petabyte : static_cast<double>(std::max<Index>(size, 1));
  if (bound > petabyte) throw InputError("its header claims an impossible size, {}", describe_shape(shape));
  return element_count(shape) * element_bytes;
}

void check_readable_whole(const Shape& shape, std::string_view place) {
  constexpr Index most_values = Index{1} << 31;
  if (in_context(place, [&] { return checked_byte_count(shape, 1); }) > most_values)
    throw InputError("{}: is {}, which is over the limit of {} values", place, describe_shape(shape),
                     most_values);
}

}  // namespace semcortex::io
