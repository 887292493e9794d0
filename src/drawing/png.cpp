// libpng compresses with zlib, which would take longer than the quickest analyses.

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <memory>

#include "semcortex/core/error.hpp"
#include "semcortex/drawing/markup.hpp"

namespace semcortex::drawing {
namespace {

std::string big_endian(std::size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

void append_chunk(std::string& file, std::string_view type, std::string_view data) {
  file += big_endian(data.size());
  const std::size_t start = file.size();
  file.append(type).append(data);
  file += big_endian(crc32_gzip_refl(0, reinterpret_cast<std::uint8_t*>(&file[start]), file.size() - start));
}

/// Each row as its difference from the one above, which is PNG's filter 2.
std::vector<std::uint8_t> filtered_rows(const Image& image) {
  const Index stride = 3 * image.size.width;
  const std::vector<std::uint8_t> zeros(stride);
  std::vector<std::uint8_t> rows((stride + 1) * image.size.height);
  const std::uint8_t* above = zeros.data();
  for (Index y = 0; y < image.size.height; ++y) {
    const auto* const row = reinterpret_cast<const std::uint8_t*>(&image.at(0, y));
    std::uint8_t* const out = &rows[y * (stride + 1)];
    out[0] = 2;
    std::transform(row, row + stride, above, out + 1, std::minus<>());
    above = row;
  }
  return rows;
}

std::string zlib_stream(std::vector<std::uint8_t> bytes) {
  const auto tables = std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  const std::size_t room = bytes.size() + bytes.size() / 1000 + 1024;
  const auto packed = std::make_unique_for_overwrite<std::uint8_t[]>(room);
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.get();
  stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream->gzip_flag = IGZIP_ZLIB;
  stream->next_in = bytes.data();
  stream->avail_in = bytes.size();
  stream->next_out = packed.get();
  stream->avail_out = room;
  stream->end_of_stream = 1;
  ensure(isal_deflate_stateless(stream.get()) == COMP_OK, "ISA-L to compress a picture");
  return {reinterpret_cast<const char*>(packed.get()), stream->total_out};
}

}  // namespace

std::string png_of(const Image& image) {
  ensure(!image.pixels.empty(), "a picture with pixels");
  const std::string eight_bit_rgb{8, 2, 0, 0, 0};
  std::string file = "\x89PNG\r\n\x1a\n";
  append_chunk(file, "IHDR", big_endian(image.size.width) + big_endian(image.size.height) + eight_bit_rgb);
  append_chunk(file, "IDAT", zlib_stream(filtered_rows(image)));
  append_chunk(file, "IEND", "");
  return file;
}

}  // namespace semcortex::drawing
