#include "semcortex/inputs/atlas.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/volumes.hpp"

namespace semcortex::inputs {
namespace {

std::set<double> label_values(const std::vector<float>& volume, const io::Path& image) {
  std::set<double> values;
  float last = 0;
  for (const float value : volume) {
    if (value == last || value == 0 || std::isnan(value)) continue;
    last = value;
    if (std::abs(value - std::round(value)) > 1e-3)
      throw InputError(
          "{}: holds {}, but an atlas holds whole numbers\nIf it was resampled, use nearest neighbour.",
          image.string(), value);
    values.insert(std::round(value));
  }
  return values;
}

std::optional<Index> whole_cell(const io::Cells& cells, Index row, Index column) {
  return to_integer(cells.text(row, column));
}

/// The column of whole numbers that holds most of `values`; the leftmost, of equals.
Index value_column(const io::Cells& cells, const std::set<double>& values) {
  std::vector<std::set<Index>> found;
  for (Index row = 0; row < cells.rows(); ++row) {
    found.resize(std::max(found.size(), cells.row(row).size()));
    for (Index column = 0; column < std::ssize(found); ++column)
      if (const auto value = whole_cell(cells, row, column);
          value && values.contains(static_cast<double>(*value)))
        found[column].insert(*value);
  }
  const auto best = std::ranges::max_element(found, {}, &std::set<Index>::size);
  if (best == found.end() || best->empty())
    throw InputError("{}: lists none of the atlas image's values\nEach line needs a number and a name.",
                     cells.path().string());
  return best - found.begin();
}

/// The column headed "name", or else the one with the most text: a name is longer than its abbreviation.
Index name_column(const io::Cells& cells) {
  std::map<Index, std::size_t> letters;
  for (Index row = 0; row < cells.rows(); ++row)
    for (Index column = 0; column < std::ssize(cells.row(row)); ++column) {
      const std::string_view text = cells.text(row, column);
      if (lower_case(text) == "name") return column;
      if (!to_number(text)) letters[column] += text.size();
    }
  if (letters.empty()) throw InputError("{}: has no column of names", cells.path().string());
  return std::ranges::max_element(letters, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace

Atlas::Atlas(const io::Path& image, const io::Path& labels) : labels_(labels) {
  io::Volume volume = io::read_only_volume(image, "an atlas");
  grid_ = volume.grid;
  volume_ = std::move(volume.values);
  const std::set<double> values = label_values(volume_, image);
  const io::Cells cells(labels);
  const Index numbers = value_column(cells, values);
  const Index texts = name_column(cells);
  for (Index row = 0; row < cells.rows(); ++row) {
    const std::optional<Index> value = whole_cell(cells, row, numbers);
    const std::string_view name = cells.text(row, texts);
    if (!value || *value == 0 || name.empty()) continue;
    const Index place = std::ranges::find(names_, name) - names_.begin();
    if (place == std::ssize(names_)) names_.emplace_back(name);
    if (name_of_value_.emplace(*value, place).first->second != place)
      throw InputError("{}: the value {} already has another name", cells.place(row), *value);
  }
  std::vector<std::string> unnamed;
  for (const double value : values)
    if (!name_of_value_.contains(value)) unnamed.push_back(fmt::format("{}", value));
  if (!unnamed.empty())
    warning_ = fmt::format("{} has no name for these values of {}, which are left out: {}", labels.string(),
                           image.string(), some_of(unnamed, 6));
}

Index Atlas::find(std::string_view name) const {
  auto found = std::ranges::find(names_, name);
  if (found == names_.end()) found = std::ranges::find(names_, lower_case(name), lower_case);
  if (found != names_.end()) return found - names_.begin();
  const std::vector<std::string> near = nearest_names(name, names_, 3);
  throw InputError("{} is not a label of {}\n{}: {}", name, labels_.string(),
                   near.empty() ? "it has" : "nearest", some_of(near.empty() ? names_ : near));
}

std::vector<Index> Atlas::labels_of(const brain::Mask& mask) const {
  if (grid_.voxel_count() == grid_.shape[0])  // Vertices have no nearest neighbours on another mesh.
    in_context("--atlas", [&] { brain::intersection({mask.grid, {}}, {grid_, {}}); });
  const Eigen::Matrix4d to_atlas = brain::index_transform(mask.grid, grid_);
  // A centre halfway between two atlas voxels goes the same way in space however either image is stored.
  const Eigen::Vector4d nudge = brain::index_transform({}, grid_) * Eigen::Vector4d(1e-3, 1e-3, 1e-3, 0);
  std::vector<Index> labels(mask.size(), -1);
  for (Index voxel = 0; voxel < mask.size(); ++voxel) {
    const brain::Ijk from = mask.grid.ijk_of(mask.offsets[voxel]);
    const Eigen::Vector4d at =
        to_atlas * Eigen::Vector4<Index>(from[0], from[1], from[2], 1).cast<double>() + nudge;
    const brain::Ijk nearest{std::lround(at[0]), std::lround(at[1]), std::lround(at[2])};
    if (!grid_.contains(nearest) || std::isnan(volume_[grid_.offset_of(nearest)])) continue;
    const auto named = name_of_value_.find(std::round(volume_[grid_.offset_of(nearest)]));
    if (named != name_of_value_.end()) labels[voxel] = named->second;
  }
  return labels;
}

std::vector<AtlasRegion> read_atlas_regions(const io::Path& table, const Atlas& atlas) {
  const io::Table rows(table, {"region", "labels"});
  std::vector<AtlasRegion> regions;
  for (Index row = 0; row < rows.rows(); ++row) {
    const std::string name = rows.text(row, "region");
    auto region = std::ranges::find(regions, name, &AtlasRegion::name);
    if (region == regions.end()) region = regions.insert(region, {name, {}});
    const std::string labels = rows.text(row, "labels");
    for (const std::string_view label : split(labels, '+'))
      region->labels.push_back(in_context(rows.place(row), [&] { return atlas.find(trimmed(label)); }));
  }
  if (regions.empty()) throw InputError("{}: lists no regions", table.string());
  return regions;
}

}  // namespace semcortex::inputs
