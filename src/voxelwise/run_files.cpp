#include "semcortex/voxelwise/run_files.hpp"

#include <fnmatch.h>

#include <cmath>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/inputs/spelling.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::voxelwise {
namespace {

encoding::Event event_at(const io::Table& table, Index row, double run_seconds) {
  const auto number_or = [&](const char* column, double absent) {
    return table.filled(row, column) ? table.number(row, column) : absent;
  };
  encoding::Event event{table.text(row, "trial_type"), table.number(row, "onset"), number_or("duration", 0),
                        number_or("modulation", 1)};
  if (!std::isfinite(event.onset_seconds + event.duration_seconds + event.amplitude) ||
      event.duration_seconds < 0)
    throw InputError("{}: an event needs a finite onset and a duration of 0 or more", table.place(row));
  if (event.onset_seconds >= run_seconds)
    throw InputError(
        "{}: an event starts at {} s, but the run ends at {:.6g} s\n  Onsets are in seconds from the "
        "run's first volume. Check their unit, and the TR.",
        table.place(row), event.onset_seconds, run_seconds);
  return event;
}

std::vector<std::string> matching_columns(const io::Table& table, std::span<const std::string> patterns) {
  std::vector<std::string> chosen;
  for (const std::string& list : patterns)
    for (const std::string_view pattern : split(list, ',')) {
      const std::size_t before = chosen.size();
      std::ranges::copy_if(table.columns(), std::back_inserter(chosen), [&](const std::string& column) {
        return fnmatch(io::column_key(trimmed(pattern)).c_str(), io::column_key(column).c_str(), 0) == 0;
      });
      // How many outlier and cosine columns there are depends on the run, and may be none.
      const bool optional =
          pattern.ends_with('*') && (pattern.contains("outlier") || pattern.starts_with("cosine"));
      if (const std::size_t found = chosen.size() - before;
          pattern.ends_with("[xyz]") && (found == 1 || found == 2))
        throw InputError("{} has only {} of the three columns {}", table.path().string(),
                         some_of(std::span(chosen).last(found)), pattern);
      if (chosen.size() == before && !optional)
        throw InputError(
            "{} has no column {}\n  It has {}. Name the ones to remove with --confound-columns, or "
            "give '*' for all.",
            table.path().string(), pattern, some_of(table.columns(), 6));
    }
  return chosen;
}

bool same_tr(double one, double other) { return std::abs(one - other) <= 1e-4 * one; }

}  // namespace

std::vector<encoding::Event> read_events(const io::Path& path, double run_seconds) {
  const io::Table table(path, {"onset", "duration", "trial_type"});
  std::vector<encoding::Event> events;
  for (Index row = 0; row < table.rows(); ++row)
    if (table.filled(row, "trial_type")) events.push_back(event_at(table, row, run_seconds));
  in_context(path.string(),
             [&] { inputs::check_spelt_alike(encoding::conditions_of(events), "trial types"); });
  return events;
}

Matrix read_confounds(const io::Path& path, std::span<const std::string> patterns, Index samples) {
  const io::Table table(path, {});
  const std::vector<std::string> columns = matching_columns(table, patterns);
  if (table.rows() != samples)
    throw InputError("{} has {} rows below its header, but its run has {} volumes", path.string(),
                     table.rows(), samples);
  const bool by_wildcard =
      std::ranges::any_of(patterns, [](const std::string& pattern) { return pattern.ends_with('*'); });
  Matrix confounds(samples, columns.size());
  for (Index column = 0; column < confounds.cols(); ++column) {
    auto values = confounds.col(column).array();
    for (Index row = 0; row < samples; ++row) {
      values[row] = table.filled(row, columns[column]) ? table.number(row, columns[column]) : not_a_number;
      if (std::isinf(values[row])) throw InputError("{}: {} is infinite", table.place(row), columns[column]);
    }
    if (!values.isFinite().any() && !by_wildcard)
      throw InputError("{}: the column {} has no values", path.string(), columns[column]);
    const auto known = static_cast<double>(std::max<Index>(1, values.isFinite().count()));
    values = values.isNaN().select(values.isNaN().select(0.0, values).sum() / known, values);
  }
  return confounds;
}

void HeaderTr::add(const io::Path& run, std::optional<double> tr_seconds) {
  if (tr_seconds) runs_.emplace_back(run, *tr_seconds);
}

std::optional<double> HeaderTr::agreed() const {
  if (runs_.empty()) return {};
  const auto& [first, first_tr] = runs_.front();
  for (const auto& [run, tr] : runs_)
    if (!same_tr(tr, first_tr))
      throw InputError("{} has a TR of {:.6g} s, but {} has {:.6g} s\n  If a header is wrong, give --tr.",
                       run.string(), tr, first.string(), first_tr);
  return first_tr;
}

std::optional<double> HeaderTr::unless(std::optional<double> given,
                                       std::vector<std::string>& warnings) const {
  if (!given) return agreed();
  const auto other =
      std::ranges::find_if(runs_, [&](const auto& run) { return !same_tr(run.second, *given); });
  if (other != runs_.end())
    warnings.push_back(fmt::format("Using --tr {}, although the header of {} says {:.6g} s.", *given,
                                   other->first.string(), other->second));
  return given;
}

}  // namespace semcortex::voxelwise
