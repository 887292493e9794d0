#include "semcortex/io/cells.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::io {
namespace {

constexpr char any_spaces = ' ';

bool is_comment(std::string_view line) { return line.starts_with("# ") || line.starts_with("#\n"); }

bool separates(std::string_view line, char separator) {
  bool quoted = false;
  return std::any_of(line.begin(), line.end(), [&](char letter) {
    if (letter == '"') quoted = !quoted;
    return letter == separator && !quoted;
  });
}

/// The first of tab, semicolon and comma that most of the opening lines use. Commas come last because they
/// may be decimal marks.
char find_separator(std::string_view text) {
  std::vector<std::string_view> sample;
  while (!text.empty() && sample.size() < 40) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    if (!trimmed(line).empty() && !is_comment(line)) sample.push_back(line);
  }
  for (const char separator : {'\t', ';', ','}) {
    const auto uses =
        std::ranges::count_if(sample, [&](std::string_view line) { return separates(line, separator); });
    if (uses > 0 && 2 * uses >= std::ssize(sample)) return separator;
  }
  return any_spaces;
}

/// Walks over text that ends in a newline, and unquotes cells in place.
struct CellScanner {
  char* at;
  char* end;
  char separator;
  Index line = 1;
  char* line_end = nullptr;

  char* next_break() {
    if (separator == any_spaces) return at + std::strcspn(at, " \t\n");
    if (line_end == nullptr || line_end < at) line_end = static_cast<char*>(std::memchr(at, '\n', end - at));
    char* const found = static_cast<char*>(std::memchr(at, separator, line_end - at));
    return found != nullptr ? found : line_end;
  }

  void skip_line() {
    at = std::find(at, end, '\n') + 1;
    ++line;
  }

  std::string_view cell() {
    while (*at == ' ' || (*at == '\t' && separator != '\t')) ++at;
    char* const start = at;
    char* const unquoted_end = *at == '"' ? unquote() : at;
    char* const rest = at;
    at = next_break();
    return trimmed({start, unquoted_end == rest ? at : std::copy(rest, at, unquoted_end)});
  }

  char* unquote() {
    char* written = at;
    for (++at; at != end; ++at) {
      if (*at == '"' && *++at != '"') return written;
      if (*at == '\n') ++line;
      *written++ = *at;
    }
    throw InputError("a quotation mark is never closed");
  }
};

std::optional<double> with_decimal_comma(std::string_view text) {
  std::array<char, 64> pointed{};
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos || text.size() > pointed.size()) return std::nullopt;
  text.copy(pointed.data(), text.size());
  pointed[comma] = '.';
  return to_number({pointed.data(), text.size()});
}

/// 1,234 but not 0,123 or 1234,567.
bool could_group_thousands(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t comma = text.find(',');
  return comma >= 1 && comma <= 3 && text.size() == comma + 4 && text[0] != '0';
}

bool marks_missing(std::string_view text) {
  static constexpr std::array<std::string_view, 4> marks{"n/a", "na", "#n/a", "null"};
  return text.size() <= 4 && std::ranges::contains(marks, lower_case(text));
}

}  // namespace

Cells::Cells(Path path)
    : path_(std::move(path)),
      text_(std::make_unique<std::string>(read_text(path_))),
      separator_(find_separator(*text_)),
      row_starts_{0} {
  CellScanner scanner{text_->data(), text_->data() + text_->size(), separator_};
  cells_.reserve(std::ranges::count_if(
      *text_, [separator = separator_](char byte) { return (byte == separator) | (byte == '\n'); }));
  if (text_->starts_with("sep=")) scanner.skip_line();  // Excel's hint.
  while (scanner.at != scanner.end) {
    const Index line = scanner.line;
    try {
      if (!is_comment({scanner.at, scanner.end})) {
        for (cells_.push_back(scanner.cell()); *scanner.at != '\n'; cells_.push_back(scanner.cell()))
          ++scanner.at;
      }
    } catch (const InputError& error) {
      throw InputError("{}, line {}: {}", path_.string(), line, error.what());
    }
    scanner.skip_line();
    while (std::ssize(cells_) > row_starts_.back() && cells_.back().empty()) cells_.pop_back();
    if (std::ssize(cells_) == row_starts_.back()) continue;
    row_starts_.push_back(std::ssize(cells_));
    lines_.push_back(line);
  }
  if (lines_.empty()) throw InputError("{}: is empty", path_.string());
}

std::span<const std::string_view> Cells::row(Index row) const {
  return std::span(cells_).subspan(row_starts_[row], row_starts_[row + 1] - row_starts_[row]);
}

std::string_view Cells::text(Index row, Index column) const {
  return column < row_starts_[row + 1] - row_starts_[row] ? cells_[row_starts_[row] + column] : "";
}

std::optional<double> Cells::number(Index row, Index column) const {
  std::string_view cell = text(row, column);
  if (decimal_commas_.value_or(false))
    if (const auto decimal = with_decimal_comma(cell)) return *decimal;
  if (const auto plain = to_number(cell)) return *plain;
  if (marks_missing(cell)) return std::numeric_limits<double>::quiet_NaN();
  constexpr std::string_view typeset_minus = "\u2212";
  const double sign = cell.starts_with(typeset_minus) ? -1 : 1;
  if (sign < 0) cell.remove_prefix(typeset_minus.size());
  if (const auto plain = to_number(cell)) return sign * *plain;
  const auto decimal = with_decimal_comma(cell);
  if (!decimal) return std::nullopt;
  if (!commas_are_decimal()) {
    throw InputError(
        "{}: the comma in {} could mark decimals or thousands\n"
        "Save the table with decimal points and without thousands separators.",
        place(row), cell);
  }
  return sign * *decimal;
}

bool Cells::commas_are_decimal() const {
  if (!decimal_commas_) {
    const bool points = std::ranges::any_of(
        cells_, [](std::string_view cell) { return cell.contains('.') && to_number(cell); });
    const bool proven = separator_ == ';' || std::ranges::any_of(cells_, [](std::string_view cell) {
                          return with_decimal_comma(cell) && !could_group_thousands(cell);
                        });
    decimal_commas_ = proven && !points;
  }
  return *decimal_commas_;
}

std::string Cells::place(Index row) const { return fmt::format("{}, line {}", path_.string(), lines_[row]); }

}  // namespace semcortex::io
