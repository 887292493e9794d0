#include "report/category_graph.hpp"

#include <numbers>

namespace semcortex::report {
namespace {

constexpr double smallest_marker = 0.7;

/// A verb's square has the area of the circle.
void draw_marker(drawing::Svg& svg, drawing::Point at, double radius, bool verb,
                 const drawing::Style& style) {
  const double side = radius * std::sqrt(std::numbers::pi);
  verb ? svg.rect({at.x - side / 2, at.y - side / 2, side, side}, style) : svg.circle(at, radius, style);
}

/// White parts markers that overlap, but a pale one would be lost in it.
Pixel rim_of(Pixel fill) {
  return 3 * fill[0] + 6 * fill[1] + fill[2] > 1750 ? drawing::blend(fill, drawing::black, 0.5)
                                                    : drawing::white;
}

bool descends_from(const std::vector<Index>& parents, Index category, Index ancestor) {
  while (category != drawing::no_parent && category != ancestor) category = parents[category];
  return category == ancestor;
}

drawing::Forest forest_of(std::span<const std::string> names, const MatrixOf<Index>& links) {
  drawing::Forest forest{std::vector(names.size(), drawing::no_parent), {}};
  for (const auto& link : links.rowwise())
    if (forest.parents.at(link[0]) == drawing::no_parent && !descends_from(forest.parents, link[1], link[0]))
      forest.parents[link[0]] = link[1];
  for (const std::string& name : names)
    forest.groups.push_back(
        semantic::looks_like_synset(name) ? std::ranges::count(name.substr(name.rfind('.') - 1, 1), 'v') : 2);
  return forest;
}

/// The script rewrites each number from its data-fraction.
drawing::Svg area_key(double largest, bool signs, double radius, const std::string& quantity) {
  drawing::Svg key;
  key.text({0, 0}, quantity + ":");
  double x = key.bounds().right() + 8;
  for (const double fraction : {-1.0, -0.25, 0.25, 1.0}) {
    if (fraction < 0 && !signs) continue;
    const double own = radius * std::sqrt(std::abs(fraction));
    key.circle({x + own, 0}, own, {.fill = fraction < 0 ? negative_blue : positive_red});
    drawing::Svg number;
    number.text({0, 0}, brief(fraction * largest));
    key.place(number, {x + 2 * own + 4, 0}, {{"data-fraction", fmt::format("{}", fraction)}});
    x += 2 * own + 66;
  }
  return key;
}

}  // namespace

std::string brief(double value) {
  const double size = std::abs(value);
  if (size == 0 || !std::isfinite(size)) return drawing::fixed(value, 0);
  if (size < 1e-4 || size >= 1e6) return fmt::format("{}{:.2e}", value < 0 ? "−" : "", size);
  return drawing::fixed(value, std::max(0, 2 - static_cast<int>(std::floor(std::log10(size)))));
}

std::vector<Pixel> pixels_of(const MatrixF& colours) {
  std::vector<Pixel> pixels(colours.rows());
  for (Index at = 0; at < colours.size(); ++at)
    if (std::isfinite(colours.data()[at]))
      pixels[at / 3].at(at % 3) = static_cast<std::uint8_t>(std::lround(255 * colours.data()[at]));
  return pixels;
}

CategoryGraph::CategoryGraph(std::vector<std::string> names, const MatrixOf<Index>& links,
                             bool adds_ancestors)
    : names_(std::move(names)),
      categories_(std::ssize(names_), links, adds_ancestors),
      forest_(forest_of(names_, links)),
      height_(std::clamp(40 * std::sqrt(static_cast<double>(names_.size())), 200.0, 600.0)) {
  if (links.rows() > 0) places_ = drawing::lay_out(forest_, width, height_);
}

CategoryGraph::CategoryGraph(const Source& source)
    : CategoryGraph(source.hdf5.read_strings("feature_names"),
                    source.hdf5.has("categories/links") ? source.hdf5.read_matrix<Index>("categories/links")
                                                        : MatrixOf<Index>(),
                    source.summary.value("ancestors_added", false)) {}

std::string CategoryGraph::short_name(Index category) const {
  std::string name = names_[category];
  if (semantic::looks_like_synset(name)) {
    name.resize(name.rfind('.') - 2);
    std::ranges::replace(name, '_', ' ');
  }
  return drawing::shortened(name, 11, 170);
}

double CategoryGraph::full_radius() const {
  return std::clamp(0.42 * std::sqrt(width * height_ / static_cast<double>(names_.size())), 3.0, 12.0);
}

// Going up from the leaves, a category is named once enough lie below it that no other name covers.
std::vector<Index> CategoryGraph::landmarks() const {
  const std::vector<Index> sizes = drawing::subtree_sizes(forest_);
  std::vector<Index> order = sequence(std::ssize(names_));
  std::ranges::stable_sort(order, {}, [&](Index category) { return sizes[category]; });
  std::vector<Index> unnamed(names_.size(), 1);
  std::vector<Index> named;
  for (const Index category : order) {
    if (unnamed[category] > std::ssize(names_) / 110)
      named.push_back(category);
    else if (forest_.parents[category] != drawing::no_parent)
      unnamed[forest_.parents[category]] += unnamed[category];
  }
  std::ranges::stable_sort(named, std::greater(), [&](Index category) { return unnamed[category]; });
  return named;
}

drawing::Svg CategoryGraph::drawn_at(std::span<const drawing::Point> places, const Markers& markers,
                                     std::span<const Index> labelled, const drawing::Rect& area) const {
  const Eigen::ArrayXd areas = markers.areas.array().isFinite().select(markers.areas, 0.0F).cast<double>();
  const Eigen::ArrayXd radii =
      (full_radius() * (areas / (areas.maxCoeff() + 1e-300)).sqrt()).max(smallest_marker);
  drawing::Svg graph;
  std::vector<drawing::Point> links;
  for (Index child = 0; child < radii.size(); ++child)
    if (forest_.parents[child] != drawing::no_parent)
      links.insert(links.end(), {places[child], places[forest_.parents[child]], {not_a_number, 0}});
  graph.path(links, {.stroke = Pixel{185, 185, 185}, .width = 0.6});
  std::vector<Index> order = sequence(radii.size());
  std::ranges::stable_sort(order, std::greater(), [&](Index category) { return radii[category]; });
  for (const Index category : order)
    draw_marker(graph, places[category], radii[category], is_verb(category),
                {.fill = markers.colours[category],
                 .stroke = rim_of(markers.colours[category]),
                 .width = 0.4,
                 .attributes = {{"data-node", std::to_string(category)}}});
  std::vector<drawing::Label> labels;
  for (const Index category : labelled)
    labels.push_back({places[category],
                      short_name(category),
                      std::max(radii[category], full_radius() / 2),
                      {.halo = drawing::white}});
  drawing::Svg names;
  drawing::draw_labels(names, labels, area);
  graph.place(names, {}, {{"class", "names"}});
  drawing::Svg whole;
  whole.rect(area, {});  // So that the markers may change size, and the figure not.
  whole.place(graph, {}, {{"class", "graph"}, {"data-radius", fmt::format("{:.2f}", full_radius())}});
  return whole;
}

drawing::Svg CategoryGraph::shape_key() const {
  drawing::Svg key;
  if (!std::ranges::contains(forest_.groups, 0) || !std::ranges::contains(forest_.groups, 1)) return key;
  for (const bool verb : {false, true}) {
    draw_marker(key, {verb ? 55.0 : 0.0, 0}, 4.5, verb, {.fill = drawing::grey});
    key.text({verb ? 63.0 : 8.0, 0}, verb ? "verb" : "noun");
  }
  return key;
}

drawing::Svg CategoryGraph::figure(const Markers& markers, const std::string& title,
                                   const drawing::Svg& key) const {
  drawing::Svg svg = drawn_at(places_, markers, landmarks(), {-10, -10, width + 20, height_ + 20});
  drawing::Svg heading;
  heading.text({0, 0}, drawing::shortened(title, 13, width), {.size = 12, .bold = true});
  svg.place(heading, {0, -22}, {{"class", "title"}});
  svg.place(key, {0, height_ + 26});
  svg.place(shape_key(), {width - 90, height_ + 26});
  return svg;
}

drawing::Svg CategoryGraph::signed_figure(const VectorF& values, const std::string& title,
                                          const std::string& quantity) const {
  Markers markers{{}, values.cwiseAbs()};
  for (const float value : values) markers.colours.push_back(value < 0 ? negative_blue : positive_red);
  return figure(markers, title,
                area_key(markers.areas.maxCoeff(), values.minCoeff() < 0, full_radius(), quantity));
}

}  // namespace semcortex::report
