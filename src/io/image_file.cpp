#include "semcortex/io/image_file.hpp"

#include <libexif/exif-data.h>

#include <memory>

#include "io/image_formats.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/packing.hpp"

namespace semcortex::io {
namespace {

/// From 1 to 8, where 1 is upright.
int orientation_in(const std::string& exif) {
  if (exif.empty()) return 1;
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(exif.data()), exif.size()),
      exif_data_unref);
  const ExifEntry* entry =
      data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

Image turned_upright(Image stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool mirror_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool mirror_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto [width, height] = stored.size;
  Image upright(transposed ? ImageSize{height, width} : stored.size);
  for (Index y = 0; y < height; ++y) {
    const Index down = mirror_y ? height - 1 - y : y;
    for (Index x = 0; x < width; ++x) {
      const Index across = mirror_x ? width - 1 - x : x;
      (transposed ? upright.at(down, across) : upright.at(across, down)) = stored.at(x, y);
    }
  }
  return upright;
}

StoredImage decode_image(std::span<const std::byte> bytes) {
  const std::string_view start = text_of(bytes);
  if (start.starts_with("\xff\xd8")) return decode_jpeg(bytes);
  if (start.starts_with("\x89PNG")) return decode_png(bytes);
  throw InputError("{}", bytes.empty() ? "the file is empty" : "this is neither a JPEG nor a PNG image");
}

}  // namespace

void check_image_size(ImageSize size) {
  if (std::max(size.width, size.height) > longest_image_side || size.width * size.height > most_image_pixels)
    throw InputError("the image claims {} x {} pixels, and the limits are {} a side and {} megapixels",
                     size.width, size.height, longest_image_side, most_image_pixels / 1'000'000);
}

Image read_image(const Path& path) {
  const MappedFile file(path);
  StoredImage stored = in_context(path.string(), [&] { return decode_image(file.bytes()); });
  return turned_upright(std::move(stored.image), orientation_in(stored.exif));
}

}  // namespace semcortex::io
