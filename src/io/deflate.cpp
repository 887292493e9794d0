#include "io/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>

#include "semcortex/core/error.hpp"

namespace semcortex::io {
namespace {

/// ISA-L only reads its input, but does not say so.
std::uint8_t* isal_bytes(std::span<const std::byte> bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes.data()));
}

std::vector<std::byte> deflated(std::span<const std::byte> bytes, std::uint16_t wrapper) {
  constexpr std::size_t step = std::size_t{1} << 18;
  std::vector<std::uint8_t> tables(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->gzip_flag = wrapper;

  std::vector<std::byte> packed;
  while (stream->internal_state.state != ZSTATE_END) {
    if (stream->avail_in == 0) {
      stream->next_in = isal_bytes(bytes);
      stream->avail_in = std::min(bytes.size(), step);
      bytes = bytes.subspan(stream->avail_in);
      stream->end_of_stream = bytes.empty() ? 1 : 0;
    }
    packed.resize(packed.size() + step);
    stream->next_out = isal_bytes(std::span(packed).last(step));
    stream->avail_out = step;
    ensure(isal_deflate(stream.get()) == COMP_OK, "ISA-L to compress");
    packed.resize(packed.size() - stream->avail_out);
  }
  return packed;
}

}  // namespace

std::vector<std::byte> gzipped(std::span<const std::byte> bytes) { return deflated(bytes, IGZIP_GZIP); }

std::vector<std::byte> zlib_packed(std::span<const std::byte> bytes) { return deflated(bytes, IGZIP_ZLIB); }

bool inflate_exactly(std::span<const std::byte> packed, std::span<std::byte> out) {
  if (packed.empty() || std::max(packed.size(), out.size()) > UINT32_MAX) return false;
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = packed[0] == std::byte{0x1f} ? ISAL_GZIP : ISAL_ZLIB;  // GIFTI's writers use either.
  state->next_in = isal_bytes(packed);
  state->avail_in = packed.size();
  state->next_out = isal_bytes(out);
  state->avail_out = out.size();
  return isal_inflate_stateless(state.get()) == ISAL_DECOMP_OK && state->avail_out == 0;
}

}  // namespace semcortex::io
