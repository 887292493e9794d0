#include "semcortex/inputs/image_loader.hpp"

#include <algorithm>

#include "semcortex/core/digest.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/image_file.hpp"
#include "semcortex/io/voc.hpp"
#include "semcortex/vision/pictures.hpp"

namespace semcortex::inputs {
namespace {

// An answer is one mark and a message, or the other and what was seen.
constexpr char failure_mark = '!';
constexpr char success_mark = '=';

struct Seen {
  ImageSize size;
  std::uint64_t digest = 0;
};

/// ImageNet keeps annotations in a folder per concept, and PASCAL VOC all in one.
io::Path annotation_of(const ListedImage& listed, const std::optional<io::Path>& folder) {
  if (!listed.boxes.empty()) return listed.boxes;
  if (!folder) throw InputError("{}: has no annotation in the table's column `boxes`", listed.file.string());
  const io::Path file = listed.file.filename().replace_extension(".xml");
  for (const io::Path& inner :
       {io::Path(listed.name).parent_path(), listed.file.parent_path().filename(), io::Path()})
    if (std::filesystem::exists(*folder / inner / file)) return *folder / inner / file;
  throw InputError("{}: has no annotation {} in {}", listed.file.string(), file.string(), folder->string());
}

std::string box_key(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace(key, '_', ' ');
  return key;
}

/// ImageNet boxes only the concept itself, and calls it by its WordNet number, such as n02084071.
bool is_imagenet(std::span<const io::NamedBox> boxes) {
  return std::ranges::all_of(boxes, [&](const io::NamedBox& box) {
    return box.name == boxes[0].name && box.name.size() == 9 && box.name[0] == 'n' &&
           to_integer(box.name.substr(1));
  });
}

std::vector<Box> boxes_of(const ImageLoader& loader, const ListedImage& listed, ImageSize size) {
  const io::Path annotation = annotation_of(listed, loader.box_folder);
  const std::vector<io::NamedBox> all = io::read_voc_boxes(annotation, size);
  const std::string& wanted = listed.object.empty() ? listed.concept_name : listed.object;
  const bool take_all = loader.any_box || (listed.object.empty() && is_imagenet(all));
  std::vector<Box> boxes;
  std::vector<std::string> names;
  for (const auto& [name, box] : all) {
    if (take_all || box_key(name) == box_key(wanted)) boxes.push_back(box);
    if (!std::ranges::contains(names, name)) names.push_back(name);
  }
  if (all.empty()) throw InputError("{}: has no boxes", annotation.string());
  if (boxes.empty())
    throw InputError("{}: has no box called {}, only {} (--any-box takes them all)", annotation.string(),
                     wanted, some_of(names));
  return boxes;
}

LoadedImage read_with_boxes(const ImageLoader& loader, const ListedImage& listed) {
  LoadedImage loaded{io::read_image(listed.file), {}};
  if (loader.part != ImagePart::whole)
    loaded.part = {boxes_of(loader, listed, loaded.image.size), loader.part == ImagePart::object};
  return loaded;
}

std::uint64_t content_digest(const LoadedImage& loaded) {
  const std::uint64_t pixels = digest(std::as_bytes(std::span(loaded.image.pixels)), loaded.image.size.width);
  return digest(std::as_bytes(std::span(loaded.part.boxes)), pixels);
}

}  // namespace

void ImageLoader::check_boxes_given(const ImageList& list) const {
  if (box_folder && !std::filesystem::is_directory(*box_folder))
    throw InputError("{}: is not a folder of annotations", box_folder->string());
  if (part == ImagePart::whole || box_folder) return;
  if (std::ranges::all_of(list.images, [](const ListedImage& image) { return image.boxes.empty(); }))
    throw InputError(
        "an object or its context needs boxes\n  Give --boxes, or a column `boxes` in the table of images.");
}

std::string ImageLoader::look_at(const ListedImage& listed) const {
  try {
    const LoadedImage loaded = read_with_boxes(*this, listed);
    return success_mark + packed(std::vector<Seen>{{loaded.image.size, content_digest(loaded)}});
  } catch (const InputError& error) {
    return failure_mark + std::string(error.what());
  }
}

LoadedImage ImageLoader::load(const ListedImage& listed) const {
  LoadedImage loaded = read_with_boxes(*this, listed);
  if (content_digest(loaded) != listed.digest)
    throw InputError("{}: changed while the job was running", listed.file.string());
  if (longest_side) loaded.image = vision::shrunk(std::move(loaded.image), *longest_side);
  return loaded;
}

vision::SiteGrid ImageLoader::grid(const ListedImage& listed) const {
  return vision::SiteGrid(longest_side ? vision::size_within(listed.size, *longest_side) : listed.size);
}

std::vector<std::string> accept_images(ImageList& list, std::span<const std::string> answers) {
  std::vector<std::string> failures;
  for (std::size_t number = 0; number < answers.size(); ++number) {
    ListedImage& image = list.images[number];
    if (answers[number].starts_with(failure_mark)) {
      failures.push_back(answers[number].substr(1));
    } else {
      const Seen seen = unpacked<Seen>(std::string_view(answers[number]).substr(1)).at(0);
      image.size = seen.size;
      image.digest = seen.digest;
    }
  }
  std::erase_if(list.images, [](const ListedImage& image) { return image.size == ImageSize{}; });
  return failures;
}

std::uint64_t digest_of(const ImageList& list) {
  std::uint64_t all = 0;
  for (const ListedImage& image : list.images)
    all = digest(fmt::format("{}\t{}\t{}\t{}", image.concept_name, image.name, image.digest, all));
  return all;
}

}  // namespace semcortex::inputs
