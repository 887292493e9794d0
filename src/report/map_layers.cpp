#include "report/map_layers.hpp"

#include <fmt/format.h>

#include <bit>

#include "semcortex/drawing/plot.hpp"
#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

/// For each set of the first three maps, as bits. One map alone has the colour of its bars elsewhere.
constexpr std::array<Pixel, 8> overlap_colours{{{0, 0, 0},
                                                {0, 114, 178},
                                                {230, 159, 0},
                                                {204, 121, 167},
                                                {0, 158, 115},
                                                {86, 180, 233},
                                                {240, 228, 66},
                                                {120, 0, 50}}};

bool passes_test(const BrainMap& map, Index voxel, std::optional<double> alpha) {
  return !std::isnan(map.values[voxel]) &&
         (!alpha || map.tests.empty() || map.tests[0].values[voxel] <= static_cast<float>(*alpha));
}

float height_at(const BrainMap& map, Index voxel) {
  const float value = map.values[voxel];
  return std::isnan(value) ? -HUGE_VALF : map.two_sided ? std::abs(value) : value;
}

std::string layer_title(const MapLayer& layer, const BrainMap& map, std::optional<double> alpha) {
  const std::string name = drawing::shortened(layer.name, 13, 400);
  if (map.tests.empty()) return name;
  if (!alpha) return name + " (no threshold)";
  const bool blank = std::ranges::none_of(layer.colours, &std::optional<Pixel>::has_value);
  return fmt::format("{} ({} ≤ {}){}", name, map.tests[0].name, *alpha, blank ? ": nothing passes" : "");
}

std::vector<std::string> overlap_names(std::span<const BrainMap> maps) {
  std::vector<std::string> names;
  for (unsigned set = 0; set < 1U << maps.size(); ++set) {
    std::vector<std::string> members;
    for (std::size_t map = 0; map < maps.size(); ++map)
      if ((set >> map & 1) != 0) members.push_back(drawing::shortened(maps[map].name, 11, 130));
    names.push_back(members.size() == 3 ? "all three"
                                        : listed(members) + (members.size() == 1 ? " only" : ""));
  }
  return names;
}

}  // namespace

MapLayer layer_of(const BrainMap& map, std::optional<double> alpha) {
  MapLayer layer{map.name, "", drawing::VoxelColours(map.values.size()), drawing::colour_bar(map.scale, 170)};
  for (Index voxel = 0; voxel < std::ssize(map.values); ++voxel)
    if (passes_test(map, voxel, alpha)) layer.colours[voxel] = map.scale(map.values[voxel]);
  layer.peak = std::ranges::max(sequence(std::ssize(map.values)), {}, [&](Index voxel) {
    return std::pair(layer.colours[voxel].has_value(), height_at(map, voxel));
  });
  layer.title = layer_title(layer, map, alpha);
  return layer;
}

MapLayer overlap_layer(std::span<const BrainMap> maps, double alpha) {
  const Index size = std::ssize(maps[0].values);
  MapLayer layer{"Overlap", "", drawing::VoxelColours(size), {}};
  std::vector<unsigned> sets(size);
  for (Index voxel = 0; voxel < size; ++voxel) {
    for (std::size_t map = 0; map < maps.size(); ++map)
      if (passes_test(maps[map], voxel, alpha) && (!maps[map].two_sided || maps[map].values[voxel] > 0))
        sets[voxel] |= 1U << map;
    if (sets[voxel] != 0) layer.colours[voxel] = overlap_colours[sets[voxel]];
  }
  const std::vector<std::string> names = overlap_names(maps);
  std::vector<drawing::LegendEntry> entries;
  for (const unsigned set : {1, 2, 4, 3, 5, 6, 7})
    if (set < names.size())
      entries.push_back({fmt::format("{} ({})", names[set], grouped(std::ranges::count(sets, set))),
                         {.fill = overlap_colours[set], .stroke = drawing::ink, .width = 0.6}});
  layer.key = drawing::legend(entries);
  layer.peak = std::ranges::max(sequence(size), {}, [&](Index voxel) {
    return std::pair(std::popcount(sets[voxel]), height_at(maps[0], voxel));
  });
  layer.title = layer_title(layer, maps[0], alpha);
  return layer;
}

Json overlap_json(std::span<const BrainMap> maps) {
  return {{"colours", overlap_colours}, {"names", overlap_names(maps)}};
}

std::span<const BrainMap> overlapping(std::span<const BrainMap> maps, Index wanted) {
  return maps.first(wanted < 2 ? 0 : std::min({Index{3}, wanted, std::ssize(maps)}));
}

}  // namespace semcortex::report
