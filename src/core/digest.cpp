#include "semcortex/core/digest.hpp"

#ifdef XXHASH_DISPATCHES
#include <xxh_x86dispatch.h>  // The same digests, by the widest vectors that the CPU has.
#else
#include <xxhash.h>
#endif

namespace semcortex {

std::uint64_t digest(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace semcortex
