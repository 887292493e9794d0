#include "report/explorer.hpp"
#include "report/space_figures.hpp"
#include "semcortex/mapping/charts.hpp"

namespace semcortex::report {
namespace {

void draw_maps(const SpaceResult& space, Index at, ExploredSubject& subject) {
  const ChartPainter painter(*subject.chart);
  const MatrixF coordinates = space.source.hdf5.read_matrix<float>(space.of(at, "coordinates"));
  if (space.drawn > 1) {
    drawing::VoxelColours colours;
    for (const Pixel pixel : pixels_of(space.source.hdf5.read_matrix<float>(space.of(at, "colours"))))
      colours.push_back(std::isnan(coordinates(std::ssize(colours), 0)) ? std::nullopt
                                                                        : std::optional(pixel));
    drawing::Svg map = painter.figure(colours, subject.name + ": " + space.colour_range());
    map.place_below(channel_key(coordinates), 0, 8);
    subject.maps.push_back({subject.name + "-colours", map, space.colour_range() + " as colours"});
  }
  const VectorF first = coordinates.col(0);
  const double full = std::max(semantic::saturation_of(first), 1e-30F);
  subject.maps.push_back(
      {subject.name + "-pc1",
       painter.figure(first, {drawing::blue_red(), {-full, full}, "PC1"}, subject.name + ": PC1"), "PC1"});
  // On a page of several results the encodings have these maps, and room is short.
  if (space.source.hdf5.has(space.of(at, "r")) && space.source.results_on_page == 1)
    add_prediction_maps(subject, painter, "Held-out r", subject.merit, {});
}

ExploredSubject explored(const SpaceResult& space, Index at, Index first_row) {
  ExploredSubject subject{.name = space.subjects[at],
                          .chart = mapping::stored_chart(space.source.hdf5, space.of(at, "chart")),
                          .voxels = space.source.hdf5.read<Index>(space.of(at, "voxels")),
                          .merit = column_in(space.source, space.of(at, "r"))};
  if (subject.merit.size() > 0)
    subject.scores = {{"r", subject.merit}, {"p", column_in(space.source, space.of(at, "p"))}};
  else
    subject.merit = space.source.hdf5.read_matrix<float>(space.of(at, "coordinates")).rowwise().norm();
  subject.weights = [&space, first_row, all = subject.voxels](std::span<const Index> voxels) {
    std::vector<Index> rows;
    for (const Index voxel : voxels)
      rows.push_back(first_row + (std::ranges::lower_bound(all, voxel) - all.begin()));
    return mapping::mean_weights(space.source.hdf5, rows);
  };
  if (subject.chart) draw_maps(space, at, subject);
  return subject;
}

NamedResponses regions(const SpaceResult& space, Page& page) {
  if (!space.source.hdf5.has("responses/regions")) return {};
  NamedResponses all{space.source.hdf5.read_strings("responses/regions"),
                     space.source.hdf5.read_matrix<float>("responses/values")};
  for (Index row = 0; row < all.values.rows() && space.graph.linked(); ++row)
    if (all.names[row].contains(":voxel_") && all.values.row(row).allFinite())
      page.save({"selectivity-" + all.names[row],
                 space.graph.signed_figure(all.values.row(row), all.names[row], "Predicted response")});
  return all;
}

}  // namespace

void add_space_maps(const SpaceResult& space, Page& page) {
  std::vector<ExploredSubject> subjects;
  for (Index first_row = 0; subjects.size() < space.subjects.size();
       first_row += std::ssize(subjects.back().voxels))
    subjects.push_back(explored(space, std::ssize(subjects), first_row));
  const bool mapped =
      std::ranges::any_of(subjects, [](const auto& subject) { return subject.chart.has_value(); });
  if (!mapped)
    page.paragraph(
        "There is no map, as this result does not say where the voxels are. For one, give semantic-space "
        "--mapper, --surface, --display-surface or --mask.");
  add_explorer(page, space.source, space.graph, subjects, regions(space, page),
               fmt::format("{}Weights are those that entered the PCA{}.",
                           mapped ? "Each voxel's place in the space (as in Figure 7 of Huth et al. 2012). "
                                    "Voxels of like colour respond to like categories. "
                                  : "",
                           space.source.number("voxel-p") < 1
                               ? fmt::format(", so only voxels predicted at p < {:g} have them",
                                             space.source.number("voxel-p"))
                               : ""));
}

}  // namespace semcortex::report
