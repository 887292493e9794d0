#include "semcortex/io/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::io {
namespace {

constexpr Index most_title_rows = 20;

std::vector<std::string> missing_from(std::span<const std::string_view> row,
                                      std::vector<std::string> required) {
  for (const std::string_view cell : row) std::erase(required, column_key(cell));
  return required;
}

/// Where no names are required, it is the first of the widest rows.
Index find_header(const Cells& cells, const std::vector<std::string>& required) {
  const std::vector<Index> candidates = sequence(std::min(cells.rows(), most_title_rows));
  if (required.empty())
    return std::ranges::max(candidates, {}, [&](Index row) { return cells.row(row).size(); });
  const auto missing_count = [&](Index row) { return missing_from(cells.row(row), required).size(); };
  const Index best = std::ranges::min(candidates, {}, missing_count);
  if (missing_count(best) == 0) return best;
  const std::vector<std::string> found(cells.row(best).begin(), cells.row(best).end());
  throw InputError("{}: has no column named {}\nfound: {}\nneeded: {}", cells.path().string(),
                   fmt::join(missing_from(cells.row(best), required), " or "), some_of(found, 8),
                   fmt::join(required, ", "));
}

}  // namespace

Table::Table(const Path& path, const std::vector<std::string>& required)
    : cells_(path), first_row_(find_header(cells_, required) + 1) {
  for (const std::string_view name : cells_.row(first_row_ - 1)) {
    columns_.emplace_back(name);
    keys_.push_back(column_key(name));
  }
  for (Index row = 0; row < rows(); ++row) {
    const std::size_t width = cells_.row(first_row_ + row).size();
    if (width > columns_.size()) {
      throw InputError("{}: has {} cells, but the header has {}", place(row), width, columns_.size());
    }
  }
}

bool Table::has(std::string_view column) const { return std::ranges::contains(keys_, column_key(column)); }

Index Table::index_of(std::string_view column) const {
  const std::string key = column_key(column);
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) throw InputError("{}: has no column named {}", path().string(), column);
  if (std::find(found + 1, keys_.end(), key) != keys_.end()) {
    throw InputError("{}: has two columns named {}", path().string(), column);
  }
  return found - keys_.begin();
}

bool Table::filled(Index row, std::string_view column) const {
  if (!has(column)) return false;
  const std::string_view cell = cells_.text(first_row_ + row, index_of(column));
  return !cell.empty() && lower_case(cell) != "n/a" && cell != "NA";
}

std::string Table::text(Index row, std::string_view column) const {
  const std::string_view cell = cells_.text(first_row_ + row, index_of(column));
  if (cell.empty()) throw InputError("{}: the {} is empty", place(row), column);
  return std::string(cell);
}

double Table::number(Index row, std::string_view column) const {
  if (const auto value = cells_.number(first_row_ + row, index_of(column))) return *value;
  throw InputError("{}: the {} is \"{}\", which is not a number", place(row), column, text(row, column));
}

Index Table::integer(Index row, std::string_view column) const {
  const double value = number(row, column);
  if (std::floor(value) == value && std::abs(value) < 0x1p53) return static_cast<Index>(value);
  throw InputError("{}: the {} is \"{}\", which is not a whole number", place(row), column,
                   text(row, column));
}

Path Table::file(Index row, std::string_view column) const {
  std::string name = text(row, column);
  std::ranges::replace(name, '\\', '/');  // As typed on Windows.
  return path().parent_path() / name;
}

TableWriter::TableWriter(const std::vector<std::string>& header) : columns_(std::ssize(header)) {
  for (const std::string& name : header) cell(name);
}

std::string TableWriter::quoted(std::string_view text) {
  if (text.find_first_of("\t\n\r\"") == std::string_view::npos && !text.starts_with("# "))
    return std::string(text);
  return fmt::format("\"{}\"", fmt::join(split(text, '"'), "\"\""));
}

void TableWriter::append(std::string_view cell) {
  text_ += cell == "-nan" ? "nan" : cell;
  text_ += ++cells_ % columns_ == 0 ? '\n' : '\t';
}

void TableWriter::save(const Path& path) const {
  ensure(cells_ % columns_ == 0, "a table of whole rows");
  write_file(path, text_);
}

}  // namespace semcortex::io
