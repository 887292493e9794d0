#pragma once

#include <functional>

#include "semcortex/drawing/plot.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/report/page.hpp"

// What the sections of rsa, decode and searchlight share.
namespace semcortex::report {

/// The NAMEs of an option's NAME=VALUE words.
std::vector<std::string> names_in(const Source& source, const std::string& option);

/// "Spearman's ρ" for spearman, and so on.
std::string comparison_name(const std::string& comparison);

/// Whether 0.1.0 made the result, some of whose tests differed.
bool is_first_release(const Source& source);

/// Sentences for the methods.
std::string distance_method(const Source& source);
std::string models_method(const Source& source);

/// A value to mark in a null distribution.
struct NullMark {
  double value = 0;
  std::string label;
  bool dashed = false;
};

drawing::Svg null_panel(std::span<const double> null, std::span<const NullMark> marks, std::string x_label,
                        std::string y_label, std::string_view title);

struct Column {
  enum class Kind { text, whole, decimal, p };
  std::string name;
  std::string heading;
  Kind kind = Kind::text;
};

std::string cell_text(double value, Column::Kind kind);

/// One of the result's TSV files, unless it has none by that name.
std::optional<io::Table> stored_table(const Source& source, const std::string& name);

/// Those of `columns` that the file has, in the rows that `keep` accepts.
Table table_of(const io::Table& file, std::string caption, std::vector<Column> columns,
               const std::function<bool(Index)>& keep = {});

}  // namespace semcortex::report
