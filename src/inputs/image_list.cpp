#include "semcortex/inputs/image_list.hpp"

#include <algorithm>
#include <set>

#include "inputs/answers.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/inputs/spelling.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::inputs {
namespace {

namespace fs = std::filesystem;

/// Formats that cannot be read are listed too, so that they are refused by name rather than passed over.
bool looks_like_image(const io::Path& file) {
  constexpr std::array extensions{".jpg", ".jpeg", ".jpe",  ".jfif", ".png",  ".gif", ".bmp",
                                  ".tif", ".tiff", ".webp", ".heic", ".avif", ".ppm", ".pgm"};
  return std::ranges::contains(extensions, lower_case(file.extension().string()));
}

/// Without hidden entries, and without result folders, whose views would otherwise be taken for input.
std::vector<fs::directory_entry> entries_of(const io::Path& folder) {
  std::error_code error;
  const fs::directory_iterator listing(folder, error);
  if (error) throw InputError("{}: cannot list this folder ({})", folder.string(), error.message());
  std::vector<fs::directory_entry> entries;
  for (const fs::directory_entry& entry : listing) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || name == "__MACOSX") continue;
    if (!entry.is_directory(error) || !fs::exists(entry.path() / "result.h5", error))
      entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::vector<io::Path> images_under(const io::Path& top) {
  std::vector<io::Path> files;
  std::set<io::Path> visited;  // A link may lead back up.
  for (std::vector<io::Path> folders{top}; !folders.empty();) {
    const io::Path folder = std::move(folders.back());
    folders.pop_back();
    if (!visited.insert(fs::canonical(folder)).second) continue;
    for (const fs::directory_entry& entry : entries_of(folder)) {
      if (looks_like_image(entry.path())) {
        files.push_back(entry.path());
      } else if (std::error_code ignored; entry.is_directory(ignored)) {
        folders.push_back(entry.path());
      }
    }
  }
  return files;
}

/// The names of a folder's subfolders, and then of its loose images.
std::string look_at_top(const io::Path& root) {
  std::vector<std::string> folders;
  std::vector<std::string> loose;
  for (const fs::directory_entry& entry : entries_of(root)) {
    if (std::error_code ignored; entry.is_directory(ignored)) {
      folders.push_back(entry.path().filename().string());
    } else if (looks_like_image(entry.path())) {
      loose.push_back(entry.path().filename().string());
    }
  }
  std::string answer;
  append_texts(answer, folders);
  append_texts(answer, loose);
  return answer;
}

/// Each image's name and file, as pieces.
std::string look_at_concept(const io::Path& root, const std::string& folder) {
  std::string answer;
  for (const io::Path& file : images_under(root / folder)) {
    append_piece(answer, io::composed(file.lexically_relative(root).string()));
    append_piece(answer, file.string());
  }
  return answer;
}

ImageList list_folder(const io::Path& root, const Survey& survey) {
  const std::string top = survey(1, [&](Index) { return look_at_top(root); })[0];
  std::string_view rest = top;
  const std::vector<std::string> folders = take_texts(rest);
  std::vector<ListedImage> loose;
  for (const std::string& name : take_texts(rest))
    loose.push_back({io::composed(io::Path(name).stem().string()), io::composed(name), root / name});
  const std::vector<std::string> answers =
      survey(std::ssize(folders), [&](Index folder) { return look_at_concept(root, folders[folder]); });
  ImageList list;
  for (std::size_t folder = 0; folder < folders.size(); ++folder) {
    if (answers[folder].empty())
      list.warnings.push_back(
          fmt::format("{} holds no images, so it is not a concept", (root / folders[folder]).string()));
    const std::string concept_name = io::composed(folders[folder]);
    for (rest = answers[folder]; !rest.empty();)
      list.images.push_back({concept_name, std::string(take_piece(rest)), take_piece(rest)});
  }
  if (list.images.empty()) return {loose, list.warnings};
  if (!loose.empty())
    list.warnings.push_back(fmt::format("left out {} in no concept's folder, such as {}",
                                        loose.size() == 1 ? "an image that is" : "images that are",
                                        loose[0].file.string()));
  return list;
}

ImageList list_table(const io::Path& path) {
  const io::Table table(path, {"file", "concept"});
  ImageList list;
  std::set<std::pair<std::string, io::Path>> seen;
  for (Index row = 0; row < table.rows(); ++row) {
    ListedImage image{.concept_name = table.text(row, "concept"),
                      .name = table.text(row, "file"),
                      .file = table.file(row, "file"),
                      .row = row};
    if (table.filled(row, "boxes")) image.boxes = table.file(row, "boxes");
    if (table.filled(row, "object")) image.object = table.text(row, "object");
    if (!seen.emplace(image.concept_name, image.file.lexically_normal()).second)
      throw InputError("{}: {} is listed a second time for {}", table.place(row), image.name,
                       image.concept_name);
    list.images.push_back(std::move(image));
  }
  in_context(path.string(), [&] { list.check_spellings(); });
  return list;
}

}  // namespace

void ImageList::sort() {
  std::ranges::stable_sort(images, [](const ListedImage& left, const ListedImage& right) {
    if (left.concept_name == right.concept_name) return natural_less(left.name, right.name);
    return natural_less(left.concept_name, right.concept_name);
  });
}

void ImageList::check_spellings() const { check_spelt_alike(concept_names(), "concepts"); }

std::vector<Block> ImageList::concepts() const {
  std::vector<Block> runs;
  for (Index image = 0; image < std::ssize(images); ++image) {
    if (image == 0 || images[image].concept_name != images[image - 1].concept_name)
      runs.push_back({std::ssize(runs), image, 0});
    ++runs.back().count;
  }
  return runs;
}

std::vector<std::string> ImageList::concept_names() const {
  std::vector<std::string> names;
  for (const Block& run : concepts()) names.push_back(images[run.first].concept_name);
  return names;
}

ImageList list_images(const io::Path& source, const Survey& survey) {
  ImageList list = fs::is_directory(source) ? list_folder(source, survey) : list_table(source);
  if (list.images.empty()) throw InputError("{}: holds no JPEG or PNG images", source.string());
  list.sort();
  return list;
}

}  // namespace semcortex::inputs
