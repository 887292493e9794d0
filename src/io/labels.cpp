#include "semcortex/io/labels.hpp"

#include <cmath>
#include <set>

#include "semcortex/core/error.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::io {

LabelFile read_labels(const Path& path, const features::Hierarchy& hierarchy) {
  const Table table(path, {"onset", "duration", "trial_type"});
  LabelFile file;
  for (Index row = 0; row < table.rows(); ++row) {
    const bool labelled = table.filled(row, "trial_type");
    if (!labelled && !(table.filled(row, "onset") && table.filled(row, "duration"))) continue;
    const double onset = table.number(row, "onset");
    const double duration = table.number(row, "duration");
    if (!std::isfinite(onset + duration) || duration < 0)
      throw InputError("{}: onset {} and duration {} are not a stretch of time", table.place(row), onset,
                       duration);
    const bool instant = labelled && duration == 0;
    const double end = onset + (instant ? 1 : duration);
    file.instants += instant ? 1 : 0;
    file.end_seconds = std::max(file.end_seconds, end);
    if (!labelled) continue;
    const std::string name = table.text(row, "trial_type");
    file.labels.push_back({onset, end, in_context(table.place(row), [&] { return hierarchy.at(name); })});
  }
  return file;
}

std::vector<Index> read_categories(const Path& path, const features::Hierarchy& hierarchy) {
  std::vector<Index> categories;
  std::set<Index> seen;
  for (const std::string& name : read_lines(path)) {
    const std::string place = fmt::format("{}, name {}", path.string(), categories.size() + 1);
    categories.push_back(in_context(place, [&] { return hierarchy.at(name); }));
    if (!seen.insert(categories.back()).second)
      throw InputError("{}: {} is listed twice", place, hierarchy.name(categories.back()));
  }
  return categories;
}

void write_hierarchy(Hdf5File& file, const features::Hierarchy& hierarchy) {
  file.write("hierarchy/names", hierarchy.names());
  file.write("hierarchy/links", hierarchy.links());
  file.label_axes("hierarchy/links", "link, child and parent");
}

}  // namespace semcortex::io
