#pragma once

#include <functional>

#include "semcortex/report/page.hpp"

namespace semcortex::report {

/// The conditions, with each class gathered at its first member and those of no class (-1) last.
std::vector<Index> grouped_by_class(Index count, std::span<const Index> class_of);

struct NamedRdm {
  std::string name;
  std::function<Vector()> read;  ///< its upper triangle, row by row; all of them might not fit in memory
};

/// Dissimilarity matrices over the same conditions. Each is drawn as percentiles of its own values, since
/// their units differ.
class Matrices {
 public:
  /// With `class_of`, which counts within `classes` and is negative for none, conditions are grouped by
  /// class.
  explicit Matrices(std::vector<std::string> conditions, std::span<const Index> class_of = {},
                    std::span<const std::string> classes = {});

  /// How many matrices a page has room and time for.
  [[nodiscard]] Index most() const;

  /// Small and without labels, in rows.
  [[nodiscard]] drawing::Svg gallery(std::span<const NamedRdm> rdms) const;

  /// One at a time with labels, and the value under the pointer. The first `saved` go to figures/.
  void add_viewer(Page& page, const std::string& name, std::span<const NamedRdm> rdms, Index saved,
                  std::string_view caption) const;

 private:
  [[nodiscard]] Vector shown_pairs(const NamedRdm& rdm) const;

  [[nodiscard]] drawing::Svg labelled(const std::string& name, const Vector& pairs) const;
  [[nodiscard]] drawing::Svg class_brackets(double cell) const;

  Index condition_count_;
  std::vector<Index> order_;  ///< the conditions that are shown
  std::vector<std::string> names_;
  std::vector<std::string> classes_;  ///< of each that is shown, or empty
};

}  // namespace semcortex::report
