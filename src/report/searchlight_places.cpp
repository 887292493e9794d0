#include <fmt/format.h>

#include "report/common_parts.hpp"
#include "report/searchlight_parts.hpp"

namespace semcortex::report {
namespace {

void list_peaks(const Source& source, const SearchRecord& search, BrainView& view) {
  view.table = {"The peak of each map, in millimetres.", {"Map", search.measure, "x", "y", "z"}};
  for (Index map = 0; map < std::ssize(search.maps); ++map) {
    const Json& found = source.summary.at("models").at(search.maps[map]);
    if (!found.at("max_rho").is_number()) continue;
    const auto at = found.at("peak_mm").get<drawing::Millimetres>();
    view.table.rows.push_back({search.maps[map], drawing::fixed(found["max_rho"], 3),
                               drawing::fixed(at[0], 0), drawing::fixed(at[1], 0), drawing::fixed(at[2], 0)});
    view.landmarks.push_back({map, at});
  }
}

std::vector<Column> cluster_columns(const Source& source, const SearchRecord& search) {
  using Kind = Column::Kind;
  std::vector<Column> columns{{"map", "Map"},
                              {"correction", "Correction"},
                              {"cluster", "Cluster", Kind::whole},
                              {"spheres", search.on_surface ? "Vertices" : "Voxels", Kind::whole},
                              {"extent", search.on_surface ? "mm²" : "mm³", Kind::whole},
                              {"rho", search.measure, Kind::decimal},
                              {"x", "x", Kind::whole},
                              {"y", "y", Kind::whole},
                              {"z", "z", Kind::whole},
                              {"p", "Corrected p", Kind::p}};
  if (source.hdf5.has("atlas")) columns.insert(columns.begin() + 3, {"region", "Region"});
  return columns;
}

void list_clusters(const Source& source, const SearchRecord& search, BrainView& view) {
  constexpr Index most_rows = 1000;
  const io::Hdf5File& file = source.hdf5;
  const std::vector<std::string> owners = file.read_strings("clusters/map");
  const Index rows = std::min(std::ssize(owners), most_rows);
  view.table = {fmt::format("Significant clusters, with the peak of each in millimetres.{}",
                            rows < std::ssize(owners) ? " clusters.tsv has further rows." : ""),
                {},
                std::vector<std::vector<std::string>>(rows)};
  for (const Column& column : cluster_columns(source, search)) {
    view.table.header.push_back(column.heading);
    const std::string dataset = "clusters/" + column.name;
    const bool is_text = column.kind == Column::Kind::text;
    const auto texts = is_text ? file.read_strings(dataset) : std::vector<std::string>();
    const auto numbers = is_text ? std::vector<double>() : file.read<double>(dataset);
    for (Index row = 0; row < rows; ++row)
      view.table.rows[row].push_back(is_text ? texts.at(row) : cell_text(numbers.at(row), column.kind));
  }
  const std::vector<std::string> corrections = file.read_strings("clusters/correction");
  const std::array places{file.read<double>("clusters/x"), file.read<double>("clusters/y"),
                          file.read<double>("clusters/z")};
  for (Index row = 0; row < rows; ++row) {
    const auto* const test = std::ranges::find(map_corrections, corrections[row], &MapCorrection::name);
    view.landmarks.push_back({std::ranges::find(search.maps, owners[row]) - search.maps.begin(),
                              {places[0][row], places[1][row], places[2][row]},
                              test == map_corrections.end() ? "" : test->label,
                              search.level_of(corrections[row])});
  }
}

}  // namespace

void list_places(const Source& source, const SearchRecord& search, BrainView& view) {
  (source.hdf5.has("clusters") ? list_clusters : list_peaks)(source, search, view);
  if (!search.on_surface) view.table.caption += " Click a row to go there.";
}

}  // namespace semcortex::report
