#pragma once

#include <map>
#include <string>

#include "semcortex/brain/mask.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::inputs {

/// An image of whole numbers, and the table that names them. Zero is the background.
class Atlas {
 public:
  /// The table has a name and a number on each line, with or without a header: AAL's, FreeSurfer's and BIDS's
  /// all do. Of several columns of numbers, the one that covers most of the image's values is used.
  Atlas(const io::Path& image, const io::Path& labels);

  /// In the table's order.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// The place of a name in `names`, ignoring case. Throws InputError with the nearest names.
  [[nodiscard]] Index find(std::string_view name) const;

  /// For each voxel of the mask, the place in `names` of the nearest atlas voxel's label, or -1.
  [[nodiscard]] std::vector<Index> labels_of(const brain::Mask& mask) const;

  /// A sentence on the image's values that the table lacks, for Job::warn; empty if there are none.
  [[nodiscard]] const std::string& warning() const { return warning_; }

 private:
  io::Path labels_;
  brain::Grid grid_;
  std::vector<float> volume_;
  std::vector<std::string> names_;
  std::map<double, Index> name_of_value_;
  std::string warning_;
};

/// A named union of atlas labels.
struct AtlasRegion {
  std::string name;
  std::vector<Index> labels;
};

/// From a table with the columns `region` and `labels`. Labels are joined by + or listed on several rows.
std::vector<AtlasRegion> read_atlas_regions(const io::Path& table, const Atlas& atlas);

}  // namespace semcortex::inputs
