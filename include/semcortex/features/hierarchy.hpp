#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "semcortex/core/matrix.hpp"
#include "semcortex/features/vocabulary.hpp"

namespace semcortex::features {

/// Named categories and their "is a" links: all of WordNet, or the columns of one feature table.
/// A category may have several parents, and a cycle is harmless.
class Hierarchy {
 public:
  /// Adds a category and returns its number. A name that is already taken is an InputError.
  Index add(std::string_view name);
  /// Lets `find` accept another name for a category. A name that is already taken keeps its meaning.
  void add_alias(std::string_view alias, Index category);
  void link(Index child, Index parent) { parents_[child].push_back(parent); }

  [[nodiscard]] Index size() const { return std::ssize(parents_); }
  [[nodiscard]] std::string_view name(Index category) const { return spellings_.word(name_ids_[category]); }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::span<const Index> parents(Index category) const { return parents_[category]; }

  [[nodiscard]] std::optional<Index> find(std::string_view name) const;
  /// Like `find`, but also takes `Wolf.n.1`, and throws an InputError that offers the nearest names.
  [[nodiscard]] Index at(std::string_view name) const;

  /// Parents, their parents and so on, in rising order, without the category itself.
  [[nodiscard]] std::vector<Index> ancestors(Index category) const;

  /// The given categories, in that order, each linked to the nearest of its ancestors among them.
  [[nodiscard]] Hierarchy subset(std::span<const Index> categories) const;

  /// One row for each link: child, parent.
  [[nodiscard]] MatrixOf<Index> links() const;

 private:
  Vocabulary spellings_;
  std::vector<Index> meanings_;  ///< The category that each spelling stands for.
  std::vector<WordId> name_ids_;
  std::vector<std::vector<Index>> parents_;
};

/// The inverse of `names` and `links`.
Hierarchy hierarchy_from(std::span<const std::string> names, const MatrixOf<Index>& links);

}  // namespace semcortex::features
