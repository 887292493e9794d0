#pragma once

#include <span>
#include <type_traits>

namespace semcortex {

/// Bytes seen as the plain records that they hold, which is how rows of a stage or a dataset carry them.
template <class Record, class Byte>
auto as_records(std::span<Byte> bytes) {
  static_assert(std::is_trivially_copyable_v<Record> && sizeof(Byte) == 1);
  using Viewed = std::conditional_t<std::is_const_v<Byte>, const Record, Record>;
  return std::span(reinterpret_cast<Viewed*>(bytes.data()), bytes.size() / sizeof(Record));
}

}  // namespace semcortex
