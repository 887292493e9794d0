#pragma once

#include "report/category_graph.hpp"
#include "report/encoding_sections.hpp"

namespace semcortex::report {

/// What the figures of a result of semantic-space have in common.
struct SpaceResult {
  explicit SpaceResult(const Source& result);

  /// The path of one of a subject's datasets.
  [[nodiscard]] std::string of(Index subject, std::string_view name) const {
    return fmt::format("subjects/{}/{}", subjects[subject], name);
  }

  /// The components that are shown as colours.
  [[nodiscard]] std::string colour_range() const {
    return drawn == 2 ? "PC2" : fmt::format("PC2 to PC{}", drawn);
  }

  const Source& source;
  std::vector<std::string> subjects;
  CategoryGraph graph;
  MatrixF coordinates;  ///< Of the categories.
  Index drawn;          ///< How many components are; the result's tables have them all.
};

inline std::string component_name(Index component) { return fmt::format("PC{}", component + 1); }

/// A strip for each of the red, green and blue channels, with the other two at zero.
drawing::Svg channel_key(const MatrixF& coordinates);

void add_variance(const SpaceResult& space, Page& page);
void add_component_figures(const SpaceResult& space, Page& page);
void add_space_maps(const SpaceResult& space, Page& page);

}  // namespace semcortex::report
