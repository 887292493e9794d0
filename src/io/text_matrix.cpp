#include "io/text_matrix.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/table.hpp"

namespace semcortex::io {
namespace {

Index width_of(const Cells& cells, Index row) { return std::ssize(cells.row(row)); }

bool is_word(const Cells& cells, Index row, Index column) {
  return !cells.text(row, column).empty() && !cells.number(row, column);
}

/// Titles are lone cells of text above a wider table.
Index first_table_row(const Cells& cells) {
  Index row = 0;
  while (row + 1 < cells.rows() && width_of(cells, row) == 1 && is_word(cells, row, 0) &&
         (width_of(cells, cells.rows() - 1) > 1 || is_word(cells, row + 1, 0))) {
    ++row;
  }
  return row;
}

/// Whether a first row of numbers only counts its columns, or repeats the labels down the first column.
bool numbers_name_columns(const Cells& cells, Index top) {
  const Index width = width_of(cells, top);
  bool counts = true;
  bool mirrors = cells.rows() - top == width;
  for (Index column = 1; column < width; ++column) {
    counts = counts && to_integer(cells.text(top, column)) == column - 1;
    mirrors = mirrors && cells.text(top, column) == cells.text(top + column, 0);
  }
  return counts || mirrors;
}

bool is_header(const Cells& cells, Index top, std::span<const std::string> expected_rows) {
  const std::string_view corner = cells.text(top, 0);
  if (corner.empty()) return true;
  for (Index column = 1; column < width_of(cells, top); ++column) {
    if (is_word(cells, top, column)) return true;
  }
  const bool unmatched = is_word(cells, top, 0) && !std::ranges::contains(expected_rows, corner);
  return unmatched && numbers_name_columns(cells, top);
}

/// A few words among repeated or fractional numbers are faults, such as #DIV/0!, and not labels.
bool holds_labels(const Cells& cells, Index first, Index column, std::span<const std::string> expected_rows) {
  std::set<std::string_view> distinct;
  Index words = 0;
  Index whole_numbers = 0;
  for (Index row = first; row < cells.rows(); ++row) {
    words += is_word(cells, row, column) ? 1 : 0;
    if (distinct.insert(cells.text(row, column)).second && to_integer(cells.text(row, column)))
      ++whole_numbers;
  }
  const Index rows = cells.rows() - first;
  if (2 * words >= rows || (words > 0 && words + whole_numbers == rows)) return true;
  const auto matches = std::ranges::count_if(
      expected_rows, [&](const std::string& label) { return distinct.contains(label); });
  return std::ssize(distinct) == rows && 2 * matches > std::ssize(expected_rows);
}

/// The first column if it holds labels, or else the last if it holds the very labels that are looked for.
std::optional<Index> find_label_column(const Cells& cells, Index first,
                                       std::span<const std::string> expected_rows) {
  if (holds_labels(cells, first, 0, expected_rows)) return 0;
  const Index last = width_of(cells, first) - 1;
  const bool named =
      is_word(cells, first, last) && std::ranges::contains(expected_rows, cells.text(first, last));
  return named ? std::optional(last) : std::nullopt;
}

void check_rows_alike(const Cells& cells, Index first) {
  if (first == cells.rows()) throw InputError("{}: has no row of numbers", cells.path().string());
  for (Index row = first; row < cells.rows(); ++row)
    if (width_of(cells, row) != width_of(cells, first))
      throw InputError("{}: has {} cells, but the rows above have {}", cells.place(row), width_of(cells, row),
                       width_of(cells, first));
}

void read_numbers(const Cells& cells, Index row, Index first_column, std::span<double> out) {
  const std::span<const std::string_view> texts = cells.row(row);
  for (Index column = first_column; column < first_column + std::ssize(out); ++column) {
    const std::string_view text = texts[column];
    double& number = out[column - first_column];
    // Most cells are plain numbers, and a large table is spared two calls for each.
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (fault == std::errc() && end == text.data() + text.size()) continue;
    const std::optional<double> value = cells.number(row, column);
    if (!value) {
      throw InputError(
          "{}: column {} holds \"{}\", which is not a number\nA matrix has one column of labels, first, and "
          "no other text.",
          cells.place(row), column + 1, text);
    }
    number = *value;
  }
}

}  // namespace

LabelledMatrix read_text_matrix(const Path& path, std::span<const std::string> expected_rows) {
  const Cells cells(path);
  const Index top = first_table_row(cells);
  const bool header = is_header(cells, top, expected_rows);
  const Index first = header ? top + 1 : top;
  check_rows_alike(cells, first);
  const Index width = width_of(cells, first);
  const bool cornerless = header && width_of(cells, top) == width - 1;  // As R writes row names.
  if (header && !cornerless && width_of(cells, top) != width) {
    throw InputError("{}: the header has {} cells, but the rows have {}", cells.place(top),
                     width_of(cells, top), width);
  }
  const bool header_shows_labels =
      cornerless || cells.text(top, 0).empty() || (header && numbers_name_columns(cells, top) && width > 1);
  const std::optional<Index> labels =
      header_shows_labels ? 0 : find_label_column(cells, first, expected_rows);
  const Index columns = labels ? width - 1 : width;
  if (columns == 0) throw InputError("{}: has no numbers", path.string());

  const Index left = labels == 0 ? 1 : 0;
  LabelledMatrix matrix{Matrix(cells.rows() - first, columns), {}, {}};
  for (Index column = 0; header && column < columns; ++column)
    matrix.column_labels.emplace_back(cells.text(top, cornerless ? column : left + column));
  for (Index row = first; row < cells.rows(); ++row) {
    if (labels) matrix.row_labels.emplace_back(cells.text(row, *labels));
    read_numbers(cells, row, left, row_of(matrix.values, row - first));
  }
  return matrix;
}

void write_matrix(const Path& path, const LabelledMatrix& matrix, const std::string& corner) {
  const bool labelled = !matrix.row_labels.empty();
  std::vector<std::string> header = matrix.column_labels;
  while (std::ssize(header) < matrix.values.cols()) header.push_back(fmt::format("d{}", header.size() + 1));
  if (labelled) header.insert(header.begin(), corner);
  TableWriter table(header);
  for (Index row = 0; row < matrix.values.rows(); ++row) {
    if (labelled) table.cell(matrix.row_labels[row]);
    for (const double value : row_of(matrix.values, row)) table.cell(value);
  }
  table.save(path);
}

}  // namespace semcortex::io
