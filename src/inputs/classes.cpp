#include <algorithm>
#include <map>

#include "inputs/labels.hpp"
#include "semcortex/inputs/spelling.hpp"
#include "semcortex/io/table.hpp"

namespace semcortex::inputs {
namespace {

/// An empty name for a condition in no class.
std::map<std::string, std::string> read_class_names(const io::Path& table) {
  const io::Table rows(table, {"condition", "class"});
  std::map<std::string, std::string> class_of;
  for (Index row = 0; row < rows.rows(); ++row) {
    const std::string name = rows.filled(row, "class") ? rows.text(row, "class") : "";
    const auto entry = class_of.emplace(rows.text(row, "condition"), name).first;
    if (entry->second != name)
      throw InputError("{}: {} is already in another class", rows.place(row), entry->first);
  }
  return class_of;
}

}  // namespace

Classes read_classes(const io::Path& table, const std::vector<std::string>& conditions) {
  const std::map<std::string, std::string> class_of = read_class_names(table);
  std::vector<std::string> missing;
  Classes classes;
  for (const std::string& condition : conditions) {
    const auto found = class_of.find(condition);
    if (found == class_of.end())
      missing.push_back(condition);
    else if (!found->second.empty())
      classes.names.push_back(found->second);
  }
  if (!missing.empty())
    throw InputError("{}: has no row for {}\nWrite n/a as the class of a condition that has none.",
                     table.string(), some_of(missing));
  classes.names = in_natural_order(classes.names);
  in_context(table.string(), [&] { check_spelt_alike(classes.names, "classes"); });
  for (const std::string& condition : conditions) {
    const auto name = std::ranges::find(classes.names, class_of.at(condition));
    classes.of_condition.push_back(name == classes.names.end() ? -1 : name - classes.names.begin());
  }
  return classes;
}

}  // namespace semcortex::inputs
