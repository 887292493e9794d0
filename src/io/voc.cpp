#include "semcortex/io/voc.hpp"

#include <cmath>
#include <pugixml.hpp>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {
namespace {

/// The size of the picture that the boxes were drawn on.
struct Canvas {
  double width = 0;
  double height = 0;
};

/// Some labelling tools leave the size out, or write zeros.
Canvas canvas_of(pugi::xml_node annotation, ImageSize size) {
  const Canvas actual{static_cast<double>(size.width), static_cast<double>(size.height)};
  const pugi::xml_node node = annotation.child("size");
  const Canvas stated{node.child("width").text().as_double(), node.child("height").text().as_double()};
  if (!(stated.width > 0 && stated.height > 0)) return actual;
  if (!(std::abs(std::log(stated.width / stated.height * actual.height / actual.width)) < 0.05))
    throw InputError("its boxes are for {} x {} pixels, but the upright image has {} x {}", stated.width,
                     stated.height, size.width, size.height);
  return stated;
}

double corner_in(pugi::xml_node object, const char* name) {
  const std::string_view text = trimmed(object.child("bndbox").child_value(name));
  const std::optional<double> value = to_number(text);
  if (!value || !std::isfinite(*value))
    throw InputError("<{}> should be a number, but is \"{}\"", name, text);
  return *value;
}

/// Pixels are counted from 1, and both ends belong to the box.
Box box_of(pugi::xml_node object, Canvas canvas) {
  const Box box{(corner_in(object, "xmin") - 1) / canvas.width,
                (corner_in(object, "ymin") - 1) / canvas.height, corner_in(object, "xmax") / canvas.width,
                corner_in(object, "ymax") / canvas.height};
  if (std::max(box.left, 0.0) >= std::min(box.right, 1.0) ||
      std::max(box.top, 0.0) >= std::min(box.bottom, 1.0))
    throw InputError("it covers no pixel of the image");
  return box;
}

std::vector<NamedBox> parse_voc(std::span<const std::byte> bytes, ImageSize size) {
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(bytes.data(), bytes.size()); !parsed)
    throw InputError("cannot read this XML ({}, at byte {})", parsed.description(), parsed.offset);
  const pugi::xml_node annotation = document.child("annotation");
  if (annotation.empty())
    throw InputError("there is no <annotation>, so this is not a PASCAL VOC or ImageNet file");
  const Canvas canvas = canvas_of(annotation, size);
  std::vector<NamedBox> boxes;
  for (const pugi::xml_node object : annotation.children("object")) {
    const std::string name(trimmed(object.child_value("name")));
    boxes.push_back({name, in_context(fmt::format("box {} ({})", boxes.size() + 1, name),
                                      [&] { return box_of(object, canvas); })});
  }
  return boxes;
}

}  // namespace

std::vector<NamedBox> read_voc_boxes(const Path& path, ImageSize size) {
  const MappedFile file(path);
  return in_context(path.string(), [&] { return parse_voc(file.bytes(), size); });
}

}  // namespace semcortex::io
