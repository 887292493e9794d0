#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "semcortex/io/array.hpp"
#include "semcortex/io/elements.hpp"

namespace semcortex::io {

/// Gives the bytes at a position, in `scratch` or wherever they already lie.
using ByteSource =
    std::function<const std::byte*(Index position, Index size, std::vector<std::byte>& scratch)>;

/// Numbers stored one after another, last axis fastest.
std::unique_ptr<Array> packed_array(Shape shape, StoredType type, ByteSource source);

/// The same numbers with the axes reversed: how a column-major array is read.
std::unique_ptr<Array> with_axes_reversed(std::unique_ptr<Array> array);

/// The bytes of so many elements. Throws InputError if an axis is negative or the size is absurd.
Index checked_byte_count(const Shape& shape, Index element_bytes);

/// Refuses, before any room is made for it, an array that is too large to be read whole.
void check_readable_whole(const Shape& shape, std::string_view place);

}  // namespace semcortex::io
