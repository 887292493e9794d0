#include <png.h>

#include <algorithm>
#include <cstring>

#include "io/image_formats.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/io/image_file.hpp"

namespace semcortex::io {
namespace {

/// libpng only asks that this does not return.
[[noreturn]] void fail_png(png_structp /*png*/, png_const_charp message) {
  throw InputError("cannot read this PNG image ({})", message);
}

void ignore_png_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void supply_png_bytes(png_structp png, png_bytep out, std::size_t count) {
  auto& unread = *static_cast<std::span<const std::byte>*>(png_get_io_ptr(png));
  if (count > unread.size()) fail_png(png, "the file is cut short");
  std::memcpy(out, unread.data(), count);
  unread = unread.subspan(count);
}

struct PngReader {
  PngReader() = default;
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail_png, ignore_png_warning);
  png_infop info = png_create_info_struct(png);
};

Pixel on_white(std::array<std::uint8_t, 4> pixel) {
  const auto blended = [&](int channel) {
    return static_cast<std::uint8_t>(255 - ((255 - pixel[channel]) * pixel[3] + 127) / 255);
  };
  return {blended(0), blended(1), blended(2)};
}

/// libpng's simplified reader is avoided because it takes 16-bit samples for linear light.
void read_png_rows(const PngReader& reader, Image& image) {
  png_set_expand(reader.png);
  png_set_scale_16(reader.png);
  png_set_gray_to_rgb(reader.png);
  png_set_add_alpha(reader.png, 255, PNG_FILLER_AFTER);
  const int passes = png_set_interlace_handling(reader.png);
  png_read_update_info(reader.png, reader.info);
  std::vector<std::array<std::uint8_t, 4>> pixels(image.pixels.size());
  for (int pass = 0; pass < passes; ++pass)
    for (Index y = 0; y < image.size.height; ++y)
      png_read_row(reader.png, pixels[y * image.size.width].data(), nullptr);
  std::ranges::transform(pixels, image.pixels.begin(), on_white);
}

std::string exif_of(const PngReader& reader) {
  png_uint_32 length = 0;
  png_bytep data = nullptr;
  if (png_get_eXIf_1(reader.png, reader.info, &length, &data) == 0) return {};
  return std::string(exif_signature).append(reinterpret_cast<const char*>(data), length);
}

}  // namespace

StoredImage decode_png(std::span<const std::byte> bytes) {
  const PngReader reader;
  png_set_read_fn(reader.png, &bytes, supply_png_bytes);
  png_set_user_limits(reader.png, PNG_UINT_31_MAX,
                      PNG_UINT_31_MAX);  // Our own limits have the clearer message.
  png_read_info(reader.png, reader.info);
  const ImageSize size{png_get_image_width(reader.png, reader.info),
                       png_get_image_height(reader.png, reader.info)};
  check_image_size(size);
  Image image(size);
  read_png_rows(reader, image);
  png_read_end(reader.png, reader.info);
  return {std::move(image), exif_of(reader)};
}

}  // namespace semcortex::io
