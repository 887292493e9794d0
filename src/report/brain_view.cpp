#include "semcortex/report/brain_view.hpp"

#include <fmt/format.h>

#include <Eigen/LU>

#include "report/map_layers.hpp"

namespace semcortex::report {
namespace {

// What the page holds for the viewer. The saved figures have every map, over the whole anatomical image.
constexpr Index most_viewer_underlay_voxels = 2'500'000;
constexpr Index most_viewer_values = 1'600'000;

Json grid_json(const brain::Grid& grid) {
  const auto rows = [](const Eigen::Matrix4d& matrix) {
    const Matrix by_rows = matrix;
    return std::vector(by_rows.data(), by_rows.data() + 12);
  };
  return {{"shape", grid.shape}, {"affine", rows(grid.affine)}, {"inverse", rows(grid.affine.inverse())}};
}

Json tests_json(const std::vector<MapTest>& tests) {
  Json list = Json::array();
  for (const MapTest& test : tests) list.push_back({{"name", test.name}, {"values", packed(test.values)}});
  return list;
}

class BrainFigure {
 public:
  BrainFigure(const std::string& name, const BrainView& view, const drawing::Underlay& underlay)
      : name_(name),
        view_(view),
        underlay_(underlay),
        coarse_(drawing::thinned(underlay, most_viewer_underlay_voxels)),
        field_(drawing::field_of(view.mask, coarse_)) {}

  void add(Page& page, std::string caption) const {
    const std::span overlapped = overlapping(view_.maps, view_.overlap);
    const Index in_viewer = std::max(maps_that_fit(), std::ssize(overlapped));
    Json data = geometry();
    std::vector<Figure> figures;
    if (!overlapped.empty()) {
      data["overlap"] = overlap_json(overlapped);
      figures.push_back(figure_of(overlap_layer(overlapped, view_.alpha)));
    }
    std::string html;
    for (Index at = 0; at < std::ssize(view_.maps); ++at) {
      const MapLayer layer = layer_of(view_.maps[at], view_.alpha);
      figures.push_back(figure_of(layer));
      if (at >= in_viewer) continue;
      data["maps"].push_back(map_json(view_.maps[at], layer.peak));
      html += "<div class=\"key\">" + layer.key.document() + "</div>";
    }
    if (!view_.table.rows.empty()) html += html_of(view_.table);
    if (in_viewer < std::ssize(view_.maps))
      caption += fmt::format(" The page has room for the first {} of {} maps.", in_viewer, view_.maps.size());
    page.widget("slices", data, html, caption);
    page.figures("Map", figures,
                 fmt::format("Three planes through the peak, and axial slices across what is coloured.{}",
                             overlapped.empty() ? "" : " The overlap's key counts voxels."));
  }

 private:
  [[nodiscard]] Index maps_that_fit() const {
    const Index values =
        view_.mask.size() * (1 + std::ssize(view_.maps[0].tests) + std::ssize(view_.maps[0].details));
    return std::max<Index>(1, most_viewer_values / values);
  }

  [[nodiscard]] Json geometry() const {
    Json extent;
    for (const drawing::Range& range : field_.extent) extent.push_back({range.low, range.high});
    Json landmarks = Json::array();
    for (const auto& [map, at, test, level] : view_.landmarks)
      landmarks.push_back({{"map", map}, {"at", at}, {"test", test}, {"level", level}});
    const std::vector<std::int32_t> offsets(view_.mask.offsets.begin(), view_.mask.offsets.end());
    return {{"grid", grid_json(view_.mask.grid)},
            {"offsets", packed(offsets)},
            {"underlay",
             {{"grid", grid_json(coarse_.grid)},
              {"levels", packed(coarse_.levels)},
              {"smooth", !(coarse_.grid == view_.mask.grid)}}},
            {"extent", extent},
            {"step", field_.step},
            {"alpha", view_.alpha},
            {"landmarks", landmarks}};
  }

  [[nodiscard]] Json map_json(const BrainMap& map, Index peak) const {
    return {
        {"name", map.name},          {"values", packed(map.values)},   {"scale", json_of(map.scale)},
        {"twoSided", map.two_sided}, {"tests", tests_json(map.tests)}, {"details", tests_json(map.details)},
        {"peak", place_of(peak)}};
  }

  [[nodiscard]] drawing::Millimetres place_of(Index voxel) const {
    const brain::Grid& grid = view_.mask.grid;
    const Eigen::Vector3d place = grid.millimetres_of(grid.ijk_of(view_.mask.offsets[voxel]));
    return {place.x(), place.y(), place.z()};
  }

  [[nodiscard]] Figure figure_of(const MapLayer& layer) const {
    drawing::Svg figure =
        drawing::slice_figure(view_.mask, layer.colours, underlay_, field_, place_of(layer.peak));
    figure.place_right(layer.key, 10);
    figure.text({0, -13}, layer.title, {.size = 12, .bold = true});
    return {name_ + "-" + layer.name, std::move(figure), layer.name};
  }

  const std::string& name_;
  const BrainView& view_;
  const drawing::Underlay& underlay_;
  drawing::Underlay coarse_;
  drawing::Field field_;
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
  BrainFigure(name, view, underlay).add(page, std::string(caption));
}

}  // namespace semcortex::report
