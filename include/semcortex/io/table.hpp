#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "semcortex/io/cells.hpp"

namespace semcortex::io {

/// A table with named columns. Its header is the first row that holds all the `required` names, in any
/// letter case; rows above it are a title. Errors name the file, the line and the column.
class Table {
 public:
  Table(const Path& path, const std::vector<std::string>& required);

  [[nodiscard]] const Path& path() const { return cells_.path(); }
  [[nodiscard]] Index rows() const { return cells_.rows() - first_row_; }

  /// As written in the file.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] bool has(std::string_view column) const;

  /// False if the column is absent, or the cell is empty or n/a.
  [[nodiscard]] bool filled(Index row, std::string_view column) const;

  /// Each throws InputError for an empty cell. `number` gives NaN for n/a.
  [[nodiscard]] std::string text(Index row, std::string_view column) const;
  [[nodiscard]] double number(Index row, std::string_view column) const;
  [[nodiscard]] Index integer(Index row, std::string_view column) const;

  /// Relative to the table's folder.
  [[nodiscard]] Path file(Index row, std::string_view column) const;

  [[nodiscard]] std::string place(Index row) const { return cells_.place(first_row_ + row); }

 private:
  [[nodiscard]] Index index_of(std::string_view column) const;

  Cells cells_;
  Index first_row_ = 0;
  std::vector<std::string> columns_;
  std::vector<std::string> keys_;
};

/// Builds a TSV file. Text is quoted where it has to be, and numbers keep all their digits.
class TableWriter {
 public:
  explicit TableWriter(const std::vector<std::string>& header);

  template <class Value>
  void cell(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      append(fmt::format("{}", value));
    } else {
      append(quoted(value));
    }
  }

  /// Rows end by themselves, after as many cells as the header has.
  template <class... Values>
  void row(const Values&... values) {
    (cell(values), ...);
  }

  void save(const Path& path) const;

 private:
  static std::string quoted(std::string_view text);
  void append(std::string_view cell);

  Index columns_;
  Index cells_ = 0;
  std::string text_;
};

}  // namespace semcortex::io
