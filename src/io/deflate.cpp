#include "io/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>

#include "semcortex/core/error.hpp"

namespace semcortex::io {

std::vector<std::byte> gzipped(std::span<const std::byte> bytes) {
  constexpr std::size_t step = std::size_t{1} << 18;
  std::vector<std::uint8_t> tables(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->gzip_flag = IGZIP_GZIP;

  std::vector<std::byte> packed;
  while (stream->internal_state.state != ZSTATE_END) {
    if (stream->avail_in == 0) {
      stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes.data()));
      stream->avail_in = std::min(bytes.size(), step);
      bytes = bytes.subspan(stream->avail_in);
      stream->end_of_stream = bytes.empty() ? 1 : 0;
    }
    packed.resize(packed.size() + step);
    stream->next_out = reinterpret_cast<std::uint8_t*>(&packed[packed.size() - step]);
    stream->avail_out = step;
    ensure(isal_deflate(stream.get()) == COMP_OK, "ISA-L to compress");
    packed.resize(packed.size() - stream->avail_out);
  }
  return packed;
}

}  // namespace semcortex::io
