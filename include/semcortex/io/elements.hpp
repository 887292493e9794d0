#pragma once

#include <cstddef>
#include <span>

#include "semcortex/core/element_type.hpp"

namespace semcortex::io {

/// Numbers as a file holds them.
struct StoredType {
  ElementType element;
  bool swapped = false;  ///< in the other byte order than this machine's
};

/// Converts `out.size()` stored numbers. T is float or double. Throws InputError for an unknown type.
template <class T>
void decode_elements(const std::byte* stored, StoredType type, std::span<T> out);

/// Likewise, taking stored number `picks[i]` for `out[i]`.
template <class T>
void decode_elements(const std::byte* stored, StoredType type, std::span<const Index> picks,
                     std::span<T> out);

}  // namespace semcortex::io
