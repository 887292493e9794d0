#include "report/explorer.hpp"
#include "report/space_figures.hpp"

namespace semcortex::report {
namespace {

/// The points to name in a scatter: some `landmarks`, and then those with the most room round them.
std::vector<Index> outstanding(std::span<const drawing::Point> places, std::vector<Index> landmarks) {
  constexpr double crowded_within = 30;
  std::vector<Index> neighbours(places.size());
  for (std::size_t one = 0; one < places.size(); ++one)
    for (const auto& [x, y] : places)
      neighbours[one] +=
          std::abs(x - places[one].x) < crowded_within && std::abs(y - places[one].y) < crowded_within / 2
              ? 1
              : 0;
  landmarks.resize(std::min<std::size_t>(landmarks.size(), 12));
  for (const Index landmark : landmarks) neighbours[landmark] = 0;
  std::vector<Index> order = sequence(std::ssize(places));
  std::ranges::stable_sort(order, {}, [&](Index at) { return neighbours[at]; });
  order.resize(std::min<std::size_t>(order.size(), 60));
  return order;
}

std::vector<std::string> component_names(const SpaceResult& space) {
  std::vector<std::string> names;
  while (std::ssize(names) < space.coordinates.cols()) names.push_back(component_name(std::ssize(names)));
  return names;
}

Markers coloured_markers(const SpaceResult& space) {
  return {pixels_of(space.source.hdf5.read_matrix<float>("categories/colours")),
          space.coordinates.middleCols(1, space.drawn - 1).rowwise().norm()};
}

void add_graphs(const SpaceResult& space, Page& page) {
  std::vector<Figure> figures;
  if (space.drawn > 1)
    figures.push_back(
        {"graph-colours",
         space.graph.figure(coloured_markers(space), space.colour_range(), channel_key(space.coordinates)),
         space.colour_range() + " as colours"});
  for (Index component = 0; component < space.drawn; ++component) {
    const std::string name = component_name(component);
    figures.push_back({"graph-" + name,
                       space.graph.signed_figure(space.coordinates.col(component), name, "Coordinate"),
                       name});
  }
  add_searchable(page, space.graph, figures, space.coordinates, component_names(space),
                 "The components on the WordNet graph (as in Figure 4 of Huth et al. 2012). A link means "
                 "“is a”; a category with several parents is linked to one. "
                 "A marker's area is the size of the category's coordinates. As colours, PC2 is red, PC3 "
                 "green and PC4 blue, and zero is grey.");
}

Figure scatter(const SpaceResult& space, Index across, Index up) {
  constexpr drawing::Rect area{0, 0, 820, 560};
  const auto axis = [&](Index component) {
    const VectorF values = space.coordinates.col(component);
    return drawing::Axis{component_name(component),
                         drawing::range_of(values_of(values)).with(0).padded(0.06)};
  };
  drawing::Plot plot(axis(across), axis(up), area.width, area.height);
  plot.x_rule(0, {.stroke = drawing::pale_grey, .dashed = true});
  plot.y_rule(0, {.stroke = drawing::pale_grey, .dashed = true});
  std::vector<drawing::Point> places;
  for (const auto& row : space.coordinates.rowwise()) places.push_back(plot.at(row[across], row[up]));
  plot.svg().place(space.graph.drawn_at(
      places, coloured_markers(space),
      outstanding(places, space.graph.linked() ? space.graph.landmarks() : std::vector<Index>()), area));
  drawing::Svg key = channel_key(space.coordinates);
  key.place(space.graph.shape_key(), {area.width - 90, 0});
  plot.svg().place_below(key);
  const std::string name = component_name(across) + " and " + component_name(up);
  return {"categories-" + name, plot.svg(), name};
}

void add_scatters(const SpaceResult& space, Page& page) {
  std::vector<Figure> figures;
  for (const auto& [across, up] : {std::pair{1, 2}, {1, 3}, {0, 1}})
    if (up < space.drawn) figures.push_back(scatter(space, across, up));
  add_searchable(page, space.graph, figures, space.coordinates, component_names(space),
                 fmt::format("The categories in the space (as in Figure 5 of Huth et al. 2012). Those that "
                             "lie together are represented alike. Colour and area show {}.",
                             space.colour_range()));
}

drawing::Svg extremes_panel(const SpaceResult& space, Index component) {
  constexpr Index each_end = 7;
  const VectorF values = space.coordinates.col(component);
  std::vector<Index> order = sequence(values.size());
  std::ranges::stable_sort(order, std::greater(), [&](Index category) { return values[category]; });
  if (values.size() > 2 * each_end) order.erase(order.begin() + each_end, order.end() - each_end);
  std::vector<std::string> names;
  for (const Index category : order) names.push_back(space.graph.names()[category]);
  drawing::Plot plot({"Coordinate", drawing::range_of(values_of(values)).with(0).padded(0.04)},
                     drawing::y_categories(names), 230, 15 * static_cast<double>(order.size()),
                     component_name(component));
  for (double row = 0; const Index category : order) {
    plot.box({0, values[category]}, {row - 0.38, row + 0.38},
             {.fill = values[category] < 0 ? negative_blue : positive_red, .tip = brief(values[category])});
    ++row;
  }
  plot.x_rule(0, {.stroke = drawing::ink, .width = 0.7});
  return plot.svg();
}

void add_extremes(const SpaceResult& space, Page& page) {
  std::vector<drawing::Svg> panels;
  for (Index component = 0; component < space.drawn; ++component)
    panels.push_back(extremes_panel(space, component));
  page.figure({"extremes", drawing::arranged(panels, 2, 30)},
              "The categories at the two ends of each component.");
}

void add_hypotheses(const SpaceResult& space, Page& page) {
  const Matrix explained = 100 * space.source.hdf5.read_matrix("hypotheses/explained");
  const Matrix errors = 100 * space.source.hdf5.read_matrix("hypotheses/standard_error");
  const Matrix tops = explained + errors;
  const drawing::Range range{0, 1.05 * std::max(1.0, drawing::range_of(values_of(tops)).high)};
  std::vector<drawing::Svg> panels;
  for (Index component = 0; component < explained.rows(); ++component) {
    drawing::Axis dimensions = drawing::y_categories(space.source.hdf5.read_strings("hypotheses/names"));
    if (component % 4 > 0)
      for (drawing::Tick& tick : dimensions.ticks) tick.label.clear();
    drawing::Plot plot({"Variance explained (%)", range}, dimensions, 180,
                       19 * static_cast<double>(explained.cols()), component_name(component));
    for (Index at = 0; at < explained.cols(); ++at) {
      const auto row = static_cast<double>(at);
      const double value = explained(component, at);
      plot.box({0, value}, {row - 0.36, row + 0.36},
               {.fill = model_blue,
                .tip = fmt::format("{:.1f}% ± {:.1f}", value, errors(component, at)),
                .attributes = {{"class", "hypothesis"}}});
      plot.x_interval({std::max(value - errors(component, at), 0.0), tops(component, at)}, row,
                      {.stroke = drawing::ink});
    }
    panels.push_back(plot.svg());
  }
  page.figure({"hypotheses", drawing::arranged(panels, 4)},
              fmt::format("How much of each component each hypothesised dimension explains, with "
                          "bootstrap standard errors (as in Figure 6 of Huth et al. 2012).{}",
                          space.graph.linked() ? " The shipped rules for the paper's nine dimensions are "
                                                 "model-labelled from its descriptions."
                                               : ""));
}

}  // namespace

drawing::Svg channel_key(const MatrixF& coordinates) {
  constexpr Index steps = 64;
  drawing::Svg key;
  for (Index channel = 0; channel < std::min<Index>(3, coordinates.cols() - 1); ++channel) {
    Image strip({steps, 1}, {128, 128, 128});
    for (Index step = 0; step < steps; ++step)
      strip.at(step, 0).at(channel) = static_cast<std::uint8_t>(255 * step / (steps - 1));
    const double full = semantic::saturation_of(coordinates.col(channel + 1));
    const double left = 32 + 180 * static_cast<double>(channel);
    key.text({left - 6, 0}, component_name(channel + 1), {.anchor = drawing::Anchor::end});
    key.image({left, -6, 110, 12}, strip, true);
    for (const double side : {-1.0, 0.0, 1.0})
      key.text({left + 55 * (1 + side), 15}, brief(side * full),
               {.size = 10, .anchor = drawing::Anchor::middle});
  }
  return key;
}

void add_component_figures(const SpaceResult& space, Page& page) {
  if (space.graph.linked()) add_graphs(space, page);
  if (space.drawn > 1) add_scatters(space, page);
  add_extremes(space, page);
  if (space.source.hdf5.has("hypotheses/names")) add_hypotheses(space, page);
}

}  // namespace semcortex::report
