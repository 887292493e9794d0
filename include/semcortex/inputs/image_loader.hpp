#pragma once

#include <optional>

#include "semcortex/inputs/image_list.hpp"
#include "semcortex/vision/sites.hpp"

namespace semcortex::inputs {

enum class ImagePart { whole, object, context };

struct LoadedImage {
  Image image;
  vision::Part part;
};

/// How listed images are read. Its errors name the file at fault.
struct ImageLoader {
  ImagePart part = ImagePart::whole;
  std::optional<io::Path> box_folder;
  bool any_box = false;  ///< takes every box, whatever it is called
  std::optional<Index> longest_side;

  /// Refuses to take a part of the images if there are no boxes at all.
  void check_boxes_given(const ImageList& list) const;

  /// Reads an image and its boxes right through. The answer, for `accept_images`, also carries any failure.
  [[nodiscard]] std::string look_at(const ListedImage& listed) const;

  /// Refuses an image that has changed since it was looked at.
  [[nodiscard]] LoadedImage load(const ListedImage& listed) const;

  /// The grid of the image as `load` returns it.
  [[nodiscard]] vision::SiteGrid grid(const ListedImage& listed) const;
};

/// Records each image's size and digest. Those that could not be read are removed, and their errors returned.
std::vector<std::string> accept_images(ImageList& list, std::span<const std::string> answers);

/// Of the images' concepts, names, pixels and boxes.
std::uint64_t digest_of(const ImageList& list);

}  // namespace semcortex::inputs
