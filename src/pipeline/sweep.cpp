#include "pipeline/sweep.hpp"

#include "pipeline/config.hpp"
#include "semcortex/core/digest.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/job/settings.hpp"

namespace semcortex::pipeline {
namespace {

constexpr std::size_t most_combinations = 1000;  // Slurm's usual limit on an array.

bool names_files(const cli::Option* option) {
  return option != nullptr &&
         std::ranges::any_of(Words{"FILE", "MATRIX", "DIR"},
                             [&](const std::string& kind) { return option->placeholder.contains(kind); });
}

Words values_for(const std::string& key, const KeyValues& lines, bool are_files) {
  Words values;
  for (const auto& [line_key, text] : lines) {
    if (line_key != key) continue;
    for (const std::string& value : are_files ? Words{text} : listed_in({text})) {
      if (std::ranges::contains(values, value)) throw InputError("{} has the value {} twice", key, value);
      values.push_back(value);
    }
  }
  if (values.empty()) throw InputError("{} has no value", key);
  return values;
}

/// A value that cannot stand in a name is cut short, and kept distinct by its digest.
std::string fit_for_folder(const std::string& value) {
  const auto fit = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-';
  };
  const std::string start(value.begin(), std::ranges::find_if_not(value, fit));
  if (start == value && value.size() <= 24) return value;
  return fmt::format("{:.16}~{:08x}", start, digest(value) >> 32);
}

/// Nested names are joined by dots. Lists are left out.
void collect_headlines(const job::Json& value, const std::string& name, job::Json& cells) {
  if (value.is_object()) {
    for (const auto& item : value.items())
      collect_headlines(item.value(), name.empty() ? item.key() : name + "." + item.key(), cells);
  } else if (!value.is_array() && !value.is_null() && !cells.contains(name)) {
    cells[name] = value.is_string() ? value.get<std::string>() : value.dump();
  }
}

job::Json sweep_row(const Plan& plan, const Task& task) {
  job::Json cells;
  for (const auto& [key, value] : task.labels) cells[key] = value;
  cells["folder"] = io::Path(task.out).lexically_relative(plan.out).string();
  job::Json summary = job::StoredResult(task.out).summary;
  for (const char* key : {"command", "format_version", "program_version"}) summary.erase(key);
  collect_headlines(summary, "", cells);
  return cells;
}

}  // namespace

std::vector<KeyValues> combinations(const std::string& command, const KeyValues& lines) {
  const job::Settings known(command);
  std::vector<KeyValues> choices(1);
  for (const auto& line : lines) {
    const std::string& key = line.first;
    if (has_key(choices[0], key)) continue;
    const Words values = values_for(key, lines, names_files(known.find(key)));
    if (choices.size() * values.size() > most_combinations)
      throw InputError("there are more than {} combinations", most_combinations);
    std::vector<KeyValues> longer;
    for (const KeyValues& choice : choices)
      for (const std::string& value : values) longer.emplace_back(choice).emplace_back(key, value);
    choices = std::move(longer);
  }
  return choices;
}

std::string folder_name(const KeyValues& choice) {
  std::string name;
  for (const auto& [key, value] : choice)
    name += (name.empty() ? "" : ",") + key + "=" + fit_for_folder(value);
  return name;
}

void write_sweep_table(const Plan& plan, const Step& sweep) {
  std::vector<job::Json> rows;
  Words columns;
  for (const Task& task : sweep.tasks)
    for (const auto& cell : rows.emplace_back(sweep_row(plan, task)).items())
      if (!std::ranges::contains(columns, cell.key())) columns.push_back(cell.key());
  io::TableWriter table(columns);
  for (const job::Json& row : rows)
    for (const std::string& column : columns) table.cell(row.value(column, "n/a"));
  table.save(plan.table_of(sweep));
}

}  // namespace semcortex::pipeline
