#include <cstdio>  // jpeglib.h needs FILE, and jerror.h needs jpeglib.h.

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <memory>

#include "io/image_formats.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::io {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

/// libjpeg only asks that this does not return.
[[noreturn]] void fail_jpeg(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  decoder->err->format_message(decoder, message.data());
  throw InputError("cannot read this JPEG image ({})", message.data());
}

/// libjpeg only warns when it makes up pixels. The warnings let through concern quirks of real cameras.
void judge_jpeg_message(j_common_ptr decoder, int level) {
  constexpr std::array harmless{JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_ADOBE_XFORM, JWRN_NOT_SEQUENTIAL};
  if (level < 0 && !std::ranges::contains(harmless, decoder->err->msg_code)) fail_jpeg(decoder);
}

std::string exif_of(const jpeg_decompress_struct& decoder) {
  for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(exif_signature)) return std::string(data);
  }
  return {};
}

/// Inks are stored inverted, as Adobe's programs write them and as Pillow reads them.
Pixel from_inks(std::array<std::uint8_t, 4> inks) {
  const auto light = [&](int ink) { return static_cast<std::uint8_t>((inks[ink] * inks[3] + 127) / 255); };
  return {light(0), light(1), light(2)};
}

void read_jpeg_rows(jpeg_decompress_struct& decoder, Image& image) {
  const bool inked = decoder.num_components == 4;
  decoder.out_color_space = inked ? JCS_CMYK : JCS_RGB;
  jpeg_start_decompress(&decoder);
  std::vector<std::array<std::uint8_t, 4>> inks(inked ? image.size.width : 0);
  for (Index y = 0; y < image.size.height; ++y) {
    JSAMPROW row = inked ? inks.front().data() : image.at(0, y).data();
    jpeg_read_scanlines(&decoder, &row, 1);
    std::ranges::transform(inks, &image.at(0, y), from_inks);
  }
}

}  // namespace

StoredImage decode_jpeg(std::span<const std::byte> bytes) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{};
  decoder.err = jpeg_std_error(&errors);
  errors.error_exit = fail_jpeg;
  errors.emit_message = judge_jpeg_message;
  jpeg_create_decompress(&decoder);
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> closer(
      &decoder, jpeg_destroy_decompress);
  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&decoder, exif_marker, 0xffff);
  jpeg_read_header(&decoder, TRUE);
  const ImageSize size{decoder.image_width, decoder.image_height};
  check_image_size(size);
  StoredImage stored{Image(size), exif_of(decoder)};
  read_jpeg_rows(decoder, stored.image);
  return stored;
}

}  // namespace semcortex::io
