#include "report/common_parts.hpp"

#include <fmt/format.h>

#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

std::string phrase_for(const std::string& word, const std::map<std::string, std::string>& phrases) {
  return phrases.contains(word) ? phrases.at(word) : word;
}

std::string distance_name(const std::string& distance) {
  return phrase_for(distance, {{"correlation", "correlation distance (1 − Pearson's r)"},
                               {"cosine", "cosine distance"},
                               {"euclidean", "squared Euclidean distance"},
                               {"mahalanobis", "squared Mahalanobis distance"},
                               {"crossnobis", "cross-validated Mahalanobis (crossnobis) distance"}});
}

}  // namespace

std::vector<std::string> names_in(const Source& source, const std::string& option) {
  std::vector<std::string> names;
  for (const std::string& word : source.words(option)) {
    const std::string name = word.substr(0, word.find('='));
    if (!std::ranges::contains(names, name)) names.push_back(name);
  }
  return names;
}

std::string comparison_name(const std::string& comparison) {
  return phrase_for(comparison, {{"", "Spearman's ρ"},
                                 {"spearman", "Spearman's ρ"},
                                 {"pearson", "Pearson's r"},
                                 {"rho-a", "Spearman's ρa"},
                                 {"tau-a", "Kendall's τa"},
                                 {"tau-b", "Kendall's τb"},
                                 {"cosine", "cosine similarity"},
                                 {"whitened-pearson", "whitened Pearson's r"},
                                 {"whitened-cosine", "whitened cosine similarity"}});
}

bool is_first_release(const Source& source) { return source.summary.value("program_version", "") == "0.1.0"; }

std::string distance_method(const Source& source) {
  const std::string distance = source.word("distance");
  std::string noise = source.word("noise");
  if (noise.empty()) noise = distance == "mahalanobis" ? "shrunk" : "none";
  std::string text = source.flag("zscore-volumes") ? "Each volume was z-scored over its voxels. " : "";
  if (source.flag("zscore-voxels")) text += "Each voxel was z-scored over the conditions. ";
  text += "The dissimilarity of two conditions' patterns was their " + distance_name(distance);
  if (distance != "mahalanobis" && distance != "crossnobis") return text + ".";
  return text +
         phrase_for(
             noise,
             {{"none", ", without normalising the noise."},
              {"diagonal", ", with each voxel's noise variance estimated from the differences between runs."},
              {"shrunk",
               ", with a shrinkage estimate of the noise covariance from the differences between runs."}});
}

std::string models_method(const Source& source) {
  std::string text;
  const auto add = [&](const char* option, const std::string& how) {
    const std::vector<std::string> names = names_in(source, option);
    if (names.empty()) return;
    text += fmt::format("{}The {} {} {} {}.", text.empty() ? "" : " ", names.size() == 1 ? "model" : "models",
                        listed(names), names.size() == 1 ? "was" : "were", how);
  };
  add("model", "given as features, which were compared by " + distance_name(source.word("model-distance")));
  add("model-rdm", "given as dissimilarities");
  add("model-similarity", "given as similarities");
  return text;
}

drawing::Svg null_panel(std::span<const double> null, std::span<const NullMark> marks, std::string x_label,
                        std::string y_label, std::string_view title) {
  const drawing::Range spread = drawing::range_of(null);
  drawing::Range range = spread;
  for (const NullMark& mark : marks) range = range.with(mark.value);
  const auto bins = std::clamp<Index>(std::lround(std::sqrt(null.size())), 4, 40);
  const drawing::Histogram counts = drawing::histogram_of(null, spread, bins);
  drawing::Plot plot({std::move(x_label), range.padded(0.06)},
                     {std::move(y_label), {0, std::max(5.0, counts.tallest() * 1.05)}}, 240, 130, title);
  plot.histogram(counts, {.fill = Pixel{170, 178, 186}});
  std::vector<drawing::LegendEntry> entries;
  for (const NullMark& mark : marks) {
    const drawing::Style style{.stroke = mark.dashed ? drawing::ink : drawing::category_colour(5),
                               .width = mark.dashed ? 1.0 : 2.0,
                               .dashed = mark.dashed};
    plot.x_rule(mark.value, style);
    entries.push_back({mark.label, style, drawing::LegendEntry::Mark::line});
  }
  plot.svg().place_below(drawing::legend(entries), 0, 4);
  return plot.svg();
}

std::string cell_text(double value, Column::Kind kind) {
  return kind == Column::Kind::p ? p_text(value) : drawing::fixed(value, kind == Column::Kind::whole ? 0 : 3);
}

std::optional<io::Table> stored_table(const Source& source, const std::string& name) {
  if (!std::filesystem::exists(source.folder / name)) return std::nullopt;
  return std::optional<io::Table>(std::in_place, source.folder / name, std::vector<std::string>());
}

Table table_of(const io::Table& file, std::string caption, std::vector<Column> columns,
               const std::function<bool(Index)>& keep) {
  constexpr std::size_t most_rows = 1000;
  std::erase_if(columns, [&](const Column& column) { return !file.has(column.name); });
  Table table{std::move(caption), {}};
  for (const Column& column : columns) table.header.push_back(column.heading);
  for (Index row = 0; row < file.rows(); ++row) {
    if (keep && !keep(row)) continue;
    if (table.rows.size() == most_rows) {
      table.caption += fmt::format(" These are the first {} rows; {} has them all.", grouped(most_rows),
                                   file.path().filename().string());
      break;
    }
    std::vector<std::string>& cells = table.rows.emplace_back();
    for (const Column& column : columns)
      cells.push_back(column.kind == Column::Kind::text
                          ? file.text(row, column.name)
                          : cell_text(file.number(row, column.name), column.kind));
  }
  return table;
}

}  // namespace semcortex::report
