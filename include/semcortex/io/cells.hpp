#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// The cells of a table, however it was saved: split by tabs, semicolons, commas or spaces, quoted or not,
/// with decimal points or commas. Cells are trimmed; blank rows, comments ("# ") and empty cells at the end
/// of a row are dropped. Every reader of tables is built on this one.
class Cells {
 public:
  explicit Cells(Path path);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Index rows() const { return std::ssize(lines_); }
  [[nodiscard]] std::span<const std::string_view> row(Index row) const;

  /// Empty beyond the end of the row.
  [[nodiscard]] std::string_view text(Index row, Index column) const;

  /// NaN for the usual marks of a missing value (n/a, NA, nan), and nothing for other text.
  /// Throws InputError where a comma could separate either decimals or thousands.
  [[nodiscard]] std::optional<double> number(Index row, Index column) const;

  /// "study.tsv, line 12".
  [[nodiscard]] std::string place(Index row) const;

 private:
  [[nodiscard]] bool commas_are_decimal() const;

  Path path_;
  std::unique_ptr<std::string> text_;  // On the heap, so that the views survive a move.
  char separator_;
  std::vector<std::string_view> cells_;
  std::vector<Index> row_starts_;
  std::vector<Index> lines_;
  mutable std::optional<bool> decimal_commas_;
};

}  // namespace semcortex::io
