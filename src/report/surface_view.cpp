#include "report/chart_painter.hpp"
#include "report/map_layers.hpp"
#include "report/searchlight_parts.hpp"

namespace semcortex::report {
namespace {

/// The result holds the hemispheres as one mesh.
std::vector<brain::Hemisphere> stored_hemispheres(const io::Hdf5File& file) {
  const MatrixF vertices = file.read_matrix<float>("surface/vertices");
  const auto triangles = file.read_matrix<std::int32_t>("surface/triangles");
  const std::vector<Index> spheres =
      brain::voxel_numbers({{.shape = {vertices.rows(), 1, 1}}, file.read<Index>("vertices")});
  const std::vector<std::string> structures = file.read_strings("surface/structures");
  std::vector<brain::Hemisphere> hemispheres;
  Index first = 0;
  for (const Index size : file.read<Index>("surface/sizes")) {
    std::vector<Index> own = sequence(triangles.rows());
    std::erase_if(own,
                  [&](Index row) { return triangles(row, 0) < first || triangles(row, 0) >= first + size; });
    const std::string& structure = structures.at(hemispheres.size());
    hemispheres.push_back({.shown = {vertices.middleRows(first, size),
                                     triangles(own, Eigen::all).array() - static_cast<std::int32_t>(first)},
                           .voxels = {spheres.begin() + first, spheres.begin() + first + size},
                           .side = structure == "CortexLeft"    ? brain::Side::left
                                   : structure == "CortexRight" ? brain::Side::right
                                                                : brain::Side::unknown});
    first += size;
  }
  return hemispheres;
}

/// Where two hemispheres lie apart, their places tell their sides.
void tell_sides_by_place(std::vector<brain::Hemisphere>& hemispheres) {
  if (hemispheres.size() != 2) return;
  const float apart =
      hemispheres[1].shown.vertices.col(0).mean() - hemispheres[0].shown.vertices.col(0).mean();
  if (std::abs(apart) < 20) return;
  hemispheres[apart > 0 ? 0 : 1].side = brain::Side::left;
  hemispheres[apart > 0 ? 1 : 0].side = brain::Side::right;
}

}  // namespace

void add_surface_view(const Source& source, const BrainView& view, Page& page) {
  std::vector<brain::Hemisphere> hemispheres = stored_hemispheres(source.hdf5);
  tell_sides_by_place(hemispheres);
  const brain::Chart chart = brain::chart_of(std::move(hemispheres));
  const ChartPainter painter(chart);
  std::vector<Figure> figures;
  const auto add = [&](const MapLayer& layer, const std::string& choice) {
    figures.push_back({"surface " + choice, painter.figure(layer.colours, layer.title), choice});
    figures.back().drawing.place_right(layer.key, 30);
  };
  if (const std::span maps = overlapping(view.maps, view.overlap); !maps.empty())
    add(overlap_layer(maps, view.alpha), "Overlap");
  for (const BrainMap& map : view.maps) {
    add(layer_of(map, view.alpha), map.name);
    if (!map.tests.empty()) add(layer_of(map, std::nullopt), map.name + ", no threshold");
  }
  page.figures("Map", figures,
               "Each disc's fit, drawn at its centre on the surface that was searched. Folds can hide a "
               "cluster that the table lists.");
  page.table(view.table);
}

}  // namespace semcortex::report
