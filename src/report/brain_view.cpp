#include "semcortex/report/brain_view.hpp"

#include <fmt/core.h>

#include <Eigen/LU>

#include "semcortex/drawing/plot.hpp"
#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

/// For each set of the first three maps, as bits. Each mixture lies between the colours of its parts.
constexpr std::array<Pixel, 8> overlap_colours{{{0, 0, 0},
                                                {213, 94, 0},
                                                {0, 114, 178},
                                                {204, 121, 167},
                                                {0, 158, 115},
                                                {240, 228, 66},
                                                {86, 180, 233},
                                                {255, 255, 255}}};

Json grid_json(const brain::Grid& grid) {
  const auto rows = [](const Eigen::Matrix4d& matrix) {
    const Matrix by_rows = matrix;
    return std::vector(by_rows.data(), by_rows.data() + 12);
  };
  return {{"shape", grid.shape}, {"affine", rows(grid.affine)}, {"inverse", rows(grid.affine.inverse())}};
}

class BrainFigure {
 public:
  BrainFigure(Page& page, const std::string& name, const BrainView& view, const drawing::Underlay& underlay)
      : page_(page),
        name_(name),
        view_(view),
        underlay_(underlay),
        field_(drawing::field_of(view.mask, underlay)) {}

  void add(std::string_view caption) {
    Json data = geometry();
    std::string keys;
    for (const BrainMap& map : view_.maps) {
      data["maps"].push_back(map_json(map));
      const drawing::Svg bar = drawing::colour_bar(map.scale, 170);
      keys += "<div class=\"key\">" + bar.document() + "</div>";
      save_map(map, bar);
    }
    if (overlapping_maps() > 1) {
      data["overlap"] = {{"colours", overlap_colours}, {"names", overlap_names()}};
      save_overlap();
    }
    for (const Landmark& landmark : view_.landmarks)
      data["landmarks"].push_back({{"map", landmark.map}, {"at", landmark.at}});
    page_.widget("slices", data, keys + (view_.table.rows.empty() ? "" : html_of(view_.table)), caption);
    if (!data.contains("overlap"))
      return page_.figures("Map", figures_,
                           "Three planes through the peak, and axial slices that span the mask.");
    std::rotate(figures_.begin(), figures_.end() - 1, figures_.end());
    page_.figures("Map", figures_,
                  "Three planes through the peak, and axial slices that span the mask. The overlap's key "
                  "counts voxels.");
  }

 private:
  [[nodiscard]] Json geometry() const {
    Json extent;
    for (const drawing::Range& range : field_.extent) extent.push_back({range.low, range.high});
    const std::vector<std::int32_t> offsets(view_.mask.offsets.begin(), view_.mask.offsets.end());
    return {{"grid", grid_json(view_.mask.grid)},
            {"offsets", packed(offsets)},
            {"underlay",
             {{"grid", grid_json(underlay_.grid)},
              {"levels", packed(underlay_.levels)},
              {"smooth", !(underlay_.grid == view_.mask.grid)}}},
            {"extent", extent},
            {"step", field_.step},
            {"alpha", view_.alpha},
            {"landmarks", Json::array()}};
  }

  [[nodiscard]] Json map_json(const BrainMap& map) const {
    const auto json = [](const std::vector<MapTest>& tests) {
      Json list = Json::array();
      for (const MapTest& test : tests)
        list.push_back({{"name", test.name}, {"values", packed(test.values)}});
      return list;
    };
    return {{"name", map.name},         {"values", packed(map.values)}, {"scale", json_of(map.scale)},
            {"tests", json(map.tests)}, {"details", json(map.details)}, {"peak", peak_of(map)}};
  }

  [[nodiscard]] bool passes(const BrainMap& map, Index voxel) const {
    return !std::isnan(map.values[voxel]) &&
           (map.tests.empty() || map.tests[0].values[voxel] <= static_cast<float>(view_.alpha));
  }

  /// The place of the first voxel with the highest `merit`.
  template <class Merit>
  [[nodiscard]] drawing::Millimetres best_place(Merit merit) const {
    const Index voxel = std::ranges::max(sequence(view_.mask.size()), {}, merit);
    const Eigen::Vector3d place =
        view_.mask.grid.millimetres_of(view_.mask.grid.ijk_of(view_.mask.offsets[voxel]));
    return {place.x(), place.y(), place.z()};
  }

  [[nodiscard]] drawing::Millimetres peak_of(const BrainMap& map) const {
    return best_place(
        [&](Index voxel) { return std::pair(passes(map, voxel), std::fmax(map.values[voxel], -1e30F)); });
  }

  [[nodiscard]] std::string threshold_text(const BrainMap& map) const {
    return map.tests.empty() ? "" : fmt::format(" ({} ≤ {})", map.tests[0].name, view_.alpha);
  }

  void save(const std::string& title, const std::string& note, const drawing::VoxelColours& colours,
            drawing::Millimetres centre, const drawing::Svg& key) {
    drawing::Svg figure = drawing::slice_figure(view_.mask, colours, underlay_, field_, centre);
    figure.place_right(key, 10);
    const bool blank = std::ranges::none_of(colours, &std::optional<Pixel>::has_value);
    figure.text({0, -13}, drawing::shortened(title, 13, 400) + note + (blank ? ": no voxel passes" : ""),
                {.size = 12, .bold = true});
    figures_.push_back({name_ + "-" + title, std::move(figure), title});
  }

  void save_map(const BrainMap& map, const drawing::Svg& bar) {
    drawing::VoxelColours colours(view_.mask.size());
    for (Index voxel = 0; voxel < view_.mask.size(); ++voxel)
      if (passes(map, voxel)) colours[voxel] = map.scale(map.values[voxel]);
    save(map.name, threshold_text(map), colours, peak_of(map), bar);
  }

  [[nodiscard]] Index overlapping_maps() const {
    return std::min({Index{3}, view_.overlap, std::ssize(view_.maps)});
  }

  /// By set of maps.
  [[nodiscard]] std::vector<std::string> overlap_names() const {
    std::vector<std::string> names;
    for (int set = 0; set < 1 << overlapping_maps(); ++set) {
      std::vector<std::string> members;
      for (Index map = 0; map < overlapping_maps(); ++map)
        if ((set >> map & 1) != 0) members.push_back(view_.maps[map].name);
      names.push_back(listed(members) + (members.size() == 1 ? " only" : ""));
    }
    return names;
  }

  void save_overlap() {
    std::vector<unsigned> sets(view_.mask.size());
    drawing::VoxelColours colours(view_.mask.size());
    for (Index voxel = 0; voxel < view_.mask.size(); ++voxel) {
      for (Index map = 0; map < overlapping_maps(); ++map)
        sets[voxel] |= passes(view_.maps[map], voxel) ? 1U << map : 0;
      if (sets[voxel] != 0) colours[voxel] = overlap_colours[sets[voxel]];
    }
    const std::vector<std::string> names = overlap_names();
    std::vector<drawing::LegendEntry> entries;
    for (const unsigned set : {1, 2, 4, 3, 5, 6, 7})
      if (set < names.size())
        entries.push_back({fmt::format("{} ({})", names[set], grouped(std::ranges::count(sets, set))),
                           {.fill = overlap_colours[set], .stroke = drawing::ink, .width = 0.6}});
    const auto merit = [&](Index voxel) {
      return std::pair(std::popcount(sets[voxel]), std::fmax(view_.maps[0].values[voxel], -1e30F));
    };
    save("Overlap", threshold_text(view_.maps[0]), colours, best_place(merit), drawing::legend(entries));
  }

  Page& page_;
  const std::string& name_;
  const BrainView& view_;
  const drawing::Underlay& underlay_;
  drawing::Field field_;
  std::vector<Figure> figures_;
};

bool reaches_tissue(const brain::Mask& mask, const drawing::Underlay& underlay) {
  const Eigen::Matrix4d transform = brain::index_transform(mask.grid, underlay.grid);
  const Index inside = std::ranges::count_if(mask.offsets, [&](Index offset) {
    const brain::Ijk voxel = mask.grid.ijk_of(offset);
    const Eigen::Vector4d index =
        transform * Eigen::Vector4<Index>(voxel[0], voxel[1], voxel[2], 1).cast<double>();
    const brain::Ijk nearest{std::lround(index[0]), std::lround(index[1]), std::lround(index[2])};
    return underlay.grid.contains(nearest) && underlay.levels[underlay.grid.offset_of(nearest)] > 0;
  });
  return 2 * inside > mask.size();
}

}  // namespace

void add_brain_view(Page& page, const std::string& name, const BrainView& view, std::string_view caption) {
  if (view.maps.empty() || view.mask.size() == 0) return;
  const drawing::Underlay silhouette = drawing::silhouette_of(view.mask);
  const drawing::Underlay& underlay = page.anatomy() != nullptr ? *page.anatomy()
                                      : view.underlay           ? *view.underlay
                                                                : silhouette;
  if (!reaches_tissue(view.mask, underlay))
    page.attention(
        "Most of the map lies outside the anatomical image, so the two may not be in the same space.");
  BrainFigure(page, name, view, underlay).add(caption);
}

}  // namespace semcortex::report
