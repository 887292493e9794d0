#pragma once

#include "semcortex/drawing/forest.hpp"
#include "semcortex/drawing/labels.hpp"
#include "semcortex/report/source.hpp"
#include "semcortex/semantic/categories.hpp"

namespace semcortex::report {

inline constexpr Pixel positive_red{202, 32, 38};
inline constexpr Pixel negative_blue{33, 102, 172};

/// A marker for each category.
struct Markers {
  std::vector<Pixel> colours;
  VectorF areas;  ///< The largest is drawn at full size.
};

/// Red, green and blue from 0 to 1 in each row.
std::vector<Pixel> pixels_of(const MatrixF& colours);

/// An encoding's features, with whatever "is a" links they have, drawn as in Huth et al.'s Figures 2, 4
/// and 5.
class CategoryGraph {
 public:
  static constexpr double width = 950;

  /// `links` are rows of child and parent.
  CategoryGraph(std::vector<std::string> names, const MatrixOf<Index>& links, bool adds_ancestors);

  /// Of a result of encode or of semantic-space.
  explicit CategoryGraph(const Source& source);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const semantic::Categories& categories() const { return categories_; }

  /// Without links there is no graph to draw, though `drawn_at` still serves.
  [[nodiscard]] bool linked() const { return !places_.empty(); }

  /// The categories that stand for the others on the graph, those of the largest groups first.
  [[nodiscard]] std::vector<Index> landmarks() const;

  /// "wolf" for wolf.n.01.
  [[nodiscard]] std::string short_name(Index category) const;

  /// With a key to the markers' shapes, and `key` beside that.
  [[nodiscard]] drawing::Svg figure(const Markers& markers, const std::string& title,
                                    const drawing::Svg& key) const;

  /// Red for positive and blue for negative values, whose size is the markers' area.
  [[nodiscard]] drawing::Svg signed_figure(const VectorF& values, const std::string& title,
                                           const std::string& quantity) const;

  /// The links, the markers and as many of the `labelled` categories' names as fit within `area`.
  [[nodiscard]] drawing::Svg drawn_at(std::span<const drawing::Point> places, const Markers& markers,
                                      std::span<const Index> labelled, const drawing::Rect& area) const;

  /// Empty unless there are both nouns and verbs.
  [[nodiscard]] drawing::Svg shape_key() const;

 private:
  [[nodiscard]] bool is_verb(Index category) const { return forest_.groups[category] == 1; }
  [[nodiscard]] double full_radius() const;

  std::vector<std::string> names_;
  semantic::Categories categories_;
  drawing::Forest forest_;  ///< A category with several parents keeps the first.
  double height_ = 0;
  std::vector<drawing::Point> places_;
};

/// Three significant digits.
std::string brief(double value);

}  // namespace semcortex::report
