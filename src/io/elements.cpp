#include "semcortex/io/elements.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "semcortex/core/error.hpp"
#include "semcortex/core/matrix.hpp"

template <>
inline constexpr semcortex::ElementType semcortex::element_type_of<Eigen::half>{ElementType::Kind::floating,
                                                                                2};

namespace semcortex::io {
namespace {

template <class Stored, bool swapped, class T, class Pick>
void decode_as(const std::byte* stored, Pick pick, std::span<T> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::array<std::byte, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), stored + pick(i) * sizeof(Stored), sizeof(Stored));
    if constexpr (swapped) std::reverse(bytes.begin(), bytes.end());
    out[i] = static_cast<T>(std::bit_cast<Stored>(bytes));
  }
}

template <class T, class Pick>
void decode_any(const std::byte* stored, StoredType type, Pick pick, std::span<T> out) {
  const auto attempt = [&]<class Stored>(Stored /*tag*/) {
    if (type.element != element_type_of<Stored>) return false;
    type.swapped ? decode_as<Stored, true>(stored, pick, out) : decode_as<Stored, false>(stored, pick, out);
    return true;
  };
  if (attempt(float{}) || attempt(double{}) || attempt(std::int8_t{}) || attempt(std::uint8_t{}) ||
      attempt(std::int16_t{}) || attempt(std::uint16_t{}) || attempt(std::int32_t{}) ||
      attempt(std::uint32_t{}) || attempt(std::int64_t{}) || attempt(std::uint64_t{}) ||
      attempt(Eigen::half{})) {
    return;
  }
  throw InputError("numbers of {} bytes are not supported; save them as float32 or float64",
                   type.element.bytes);
}

}  // namespace

template <class T>
void decode_elements(const std::byte* stored, StoredType type, std::span<T> out) {
  decode_any(stored, type, [](std::size_t i) { return i; }, out);
}

template <class T>
void decode_elements(const std::byte* stored, StoredType type, std::span<const Index> picks,
                     std::span<T> out) {
  decode_any(stored, type, [picks](std::size_t i) { return picks[i]; }, out);
}

template void decode_elements(const std::byte*, StoredType, std::span<float>);
template void decode_elements(const std::byte*, StoredType, std::span<double>);
template void decode_elements(const std::byte*, StoredType, std::span<const Index>, std::span<float>);
template void decode_elements(const std::byte*, StoredType, std::span<const Index>, std::span<double>);

}  // namespace semcortex::io
