#include "semcortex/features/hierarchy.hpp"

#include <unordered_map>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::features {
namespace {

/// Climbs from `start`, and on from each category met for which `passes` holds. Returns all that it met.
template <class Passes>
std::vector<Index> climb(const Hierarchy& hierarchy, Index start, Passes passes) {
  std::vector<Index> met{start};
  for (std::size_t next = 0; next < met.size(); ++next) {
    if (next > 0 && !passes(met[next])) continue;
    for (const Index parent : hierarchy.parents(met[next]))
      if (!std::ranges::contains(met, parent)) met.push_back(parent);
  }
  met.erase(met.begin());
  std::ranges::sort(met);
  return met;
}

/// `Polar bear.n.1` becomes `polar_bear.n.01`.
std::string standard_spelling(std::string_view typed) {
  std::string name = lower_case(trimmed(typed));
  std::ranges::replace(name, ' ', '_');
  constexpr std::string_view curly_apostrophe = "\u2019";
  if (const auto at = name.find(curly_apostrophe); at != std::string::npos)
    name.replace(at, curly_apostrophe.size(), 1, '\'');
  if (name.size() > 2 && name[name.size() - 2] == '.') name.insert(name.size() - 1, 1, '0');
  return name;
}

/// The first senses of a bare word, or else the names that are a few edits away.
std::vector<std::string> suggestions_for(const std::string& name, const Hierarchy& hierarchy) {
  std::vector<std::string> senses;
  for (const char* ending : {".n.01", ".v.01", ".a.01", ".r.01"})
    if (hierarchy.find(name + ending)) senses.push_back(name + ending);
  return senses.empty() ? nearest_names(name, hierarchy.names(), 3) : senses;
}

}  // namespace

Index Hierarchy::add(std::string_view name) {
  const WordId id = spellings_.add(name);
  if (id < meanings_.size()) throw InputError("the category {} is listed twice", name);
  meanings_.push_back(size());
  name_ids_.push_back(id);
  parents_.emplace_back();
  return size() - 1;
}

void Hierarchy::add_alias(std::string_view alias, Index category) {
  if (spellings_.add(alias) == meanings_.size()) meanings_.push_back(category);
}

std::vector<std::string> Hierarchy::names() const {
  std::vector<std::string> all;
  all.reserve(size());
  for (Index category = 0; category < size(); ++category) all.emplace_back(name(category));
  return all;
}

std::optional<Index> Hierarchy::find(std::string_view name) const {
  const WordId id = spellings_.find(name);
  return id == no_word ? std::nullopt : std::optional(meanings_[id]);
}

Index Hierarchy::at(std::string_view name) const {
  if (const auto category = find(name)) return *category;
  const std::string standard = standard_spelling(name);
  if (const auto category = find(standard)) return *category;
  const auto nearest = suggestions_for(standard, *this);
  if (nearest.empty()) throw InputError("unknown synset '{}'\nSynsets are named like wolf.n.01.", name);
  throw InputError("unknown synset '{}'\nnearest names: {}", name, some_of(nearest, 4));
}

std::vector<Index> Hierarchy::ancestors(Index category) const {
  return climb(*this, category, [](Index) { return true; });
}

Hierarchy Hierarchy::subset(std::span<const Index> categories) const {
  Hierarchy part;
  std::unordered_map<Index, Index> kept;
  for (const Index category : categories) kept[category] = part.add(name(category));
  for (const Index category : categories)
    for (const Index ancestor : climb(*this, category, [&](Index met) { return !kept.contains(met); }))
      if (kept.contains(ancestor)) part.link(kept[category], kept[ancestor]);
  return part;
}

MatrixOf<Index> Hierarchy::links() const {
  std::vector<Index> pairs;
  for (Index child = 0; child < size(); ++child)
    for (const Index parent : parents(child)) pairs.insert(pairs.end(), {child, parent});
  return ConstMapOf<Index>(pairs.data(), std::ssize(pairs) / 2, 2);
}

Hierarchy hierarchy_from(std::span<const std::string> names, const MatrixOf<Index>& links) {
  Hierarchy hierarchy;
  for (const std::string& name : names) hierarchy.add(name);
  if (links.size() > 0 && (links.cols() != 2 || links.minCoeff() < 0 || links.maxCoeff() >= hierarchy.size()))
    throw InputError("the hierarchy's links do not fit its {} categories", hierarchy.size());
  for (const auto& link : links.rowwise()) hierarchy.link(link[0], link[1]);
  return hierarchy;
}

}  // namespace semcortex::features
