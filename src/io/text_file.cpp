#include "semcortex/io/text_file.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/input_stream.hpp"

namespace semcortex::io {
namespace {

/// Composes accents, so that a label typed on a Mac matches one typed elsewhere; drops what cannot be seen,
/// byte-order marks included; and ends every line with \n.
constexpr int as_typed = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE | UTF8PROC_NLF2LF;

/// Nothing if it is not UTF-8.
std::optional<std::string> normalised(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, decltype(&std::free)> owner(mapped, &std::free);
  if (size < 0 || text.contains('\0')) return std::nullopt;
  return std::string(mapped, mapped + size);
}

/// Such a line is normal already, and a large table of numbers is spared the cost.
bool is_plain_ascii(std::string_view line) {
  char other = 0;
  for (const char byte : line)
    other |= static_cast<char>((static_cast<signed char>(byte) <= 0) | (byte == '\r'));
  return other == 0;
}

}  // namespace

std::string read_text(const Path& path) {
  const std::string content = read_file(path);
  std::string text;
  text.reserve(content.size() + 1);
  for (std::string_view line : split(content, '\n')) {
    line = line.substr(0, line.find_last_not_of('\r') + 1);
    if (is_plain_ascii(line))
      text += line;
    else if (const std::optional<std::string> normal = normalised(line, as_typed))
      text += *normal;
    else
      throw InputError("{}, line {}: is not UTF-8 text\nSave it as CSV or tab-separated text, in UTF-8.",
                       path.string(), std::ranges::count(text, '\n') + 1);
    text += '\n';
  }
  return text;
}

std::string composed(std::string_view name) { return normalised(name, as_typed).value_or(std::string(name)); }

std::string case_folded(std::string_view name) {
  return normalised(name, as_typed | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD).value_or(std::string(name));
}

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace(key, ' ', '_');
  return key;
}

std::vector<std::string> read_lines(const Path& path) {
  const std::string text = read_text(path);
  std::vector<std::string> lines;
  for (std::string_view line : split(text, '\n')) {
    line = trimmed(line);
    if (line.empty() || line.starts_with("# ")) continue;
    if (line.size() >= 2 && line.starts_with('"') && line.ends_with('"'))
      line = trimmed(line.substr(1, line.size() - 2));
    if (!line.empty()) lines.emplace_back(line);
  }
  return lines;
}

}  // namespace semcortex::io
