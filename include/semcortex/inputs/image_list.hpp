#pragma once

#include <string>
#include <vector>

#include "semcortex/core/image.hpp"
#include "semcortex/inputs/survey.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::inputs {

struct ListedImage {
  std::string concept_name;
  std::string name;  ///< its path from the folder, or as the table has it
  io::Path file = {};
  io::Path boxes = {};      ///< its annotation, if the table names one
  std::string object = {};  ///< what its boxes are called, if not as the concept is
  Index row = 0;            ///< in the table, or in the matrix of image vectors
  ImageSize size = {};      ///< known once it has been looked at, like the digest
  std::uint64_t digest = 0;
};

/// Sorted by concept and then by name, so that the order of a table or a folder never matters.
struct ImageList {
  std::vector<ListedImage> images;
  std::vector<std::string> warnings;

  void sort();

  /// For typed labels: refuses two concepts that differ only in letter case or a final full stop.
  void check_spellings() const;

  /// The run of images of each concept.
  [[nodiscard]] std::vector<Block> concepts() const;
  [[nodiscard]] std::vector<std::string> concept_names() const;
};

/// From a table with the columns `file` and `concept`, a folder with one subfolder per concept, or a folder
/// of images that are each a concept. Opens no image.
ImageList list_images(const io::Path& source, const Survey& survey);

}  // namespace semcortex::inputs
