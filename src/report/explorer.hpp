#pragma once

#include <functional>

#include "report/category_graph.hpp"
#include "report/chart_painter.hpp"
#include "semcortex/report/page.hpp"

namespace semcortex::report {

struct ExploredSubject {
  std::string name;
  std::optional<brain::Chart> chart = {};
  std::vector<Figure> maps = {};  ///< Drawn on the chart.

  std::vector<Index> voxels = {};                               ///< Those that have weights, in order.
  std::function<MatrixF(std::span<const Index>)> weights = {};  ///< Of some of them, in order.
  VectorF merit = {};  ///< Of every voxel: which to prefer, where the page cannot hold all.
  std::vector<std::pair<std::string, VectorF>> scores = {};  ///< Shown for the chosen voxel.
};

/// Category responses that are not one voxel's on the map, such as regions' means.
struct NamedResponses {
  std::vector<std::string> names;
  MatrixF values;
};

/// The subjects' maps, on which a click shows that place's categories, on the graph and in a list.
void add_explorer(Page& page, const Source& source, const CategoryGraph& graph,
                  std::span<const ExploredSubject> subjects, const NamedResponses& regions,
                  const std::string& caption);

/// Figures of the categories, one at a time, with a box to search them. It gives a match's row of `values`.
void add_searchable(Page& page, const CategoryGraph& graph, std::span<const Figure> figures,
                    const MatrixF& values, const std::vector<std::string>& columns, std::string_view caption);

/// Correlations on a chart, from 0 up. With `q`, a second map shows those below .05.
void add_prediction_maps(ExploredSubject& subject, const ChartPainter& painter, const std::string& label,
                         const VectorF& r, const VectorF& q);

/// From 0 to all but the very highest values.
drawing::ColourScale prediction_scale(const VectorF& values, const std::string& label);

}  // namespace semcortex::report
