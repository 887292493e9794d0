#pragma once

#include <cstdint>
#include <type_traits>

#include "semcortex/core/index.hpp"

namespace semcortex {

/// How the numbers of a stored array are held.
struct ElementType {
  enum class Kind : char { integer = 'i', unsigned_integer = 'u', floating = 'f' };
  Kind kind;
  Index bytes;

  bool operator==(const ElementType&) const = default;
};

template <class T>

inline constexpr ElementType element_type_of{std::is_floating_point_v<T> ? ElementType::Kind::floating
                                             : std::is_signed_v<T> ? ElementType::Kind::integer
                                                                   : ElementType::Kind::unsigned_integer,
                                             sizeof(T)};

}  // namespace semcortex
