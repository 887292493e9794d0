#include "semcortex/io/text_file.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/input_stream.hpp"

namespace semcortex::io {
namespace {

InputError not_utf8(const Path& path, Index line) {
  return InputError("{}, line {}: is not UTF-8 text\nSave it as CSV or tab-separated text, in UTF-8.",
                    path.string(), line);
}

/// Appends the line in composed form, so that an accented label typed on a Mac matches one typed elsewhere.
bool append_composed(std::string_view line, std::string& text) {
  if (std::all_of(line.begin(), line.end(), [](unsigned char byte) { return byte > 0 && byte < 0x80; })) {
    text += line;
    return true;
  }
  utf8proc_uint8_t* composed = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(line.data()), std::ssize(line), &composed,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, decltype(&std::free)> owner(composed, &std::free);
  if (size < 0 || line.find('\0') != std::string_view::npos) return false;
  text.append(reinterpret_cast<const char*>(composed), size);
  return true;
}

}  // namespace

std::string read_text(const Path& path) {
  const std::string content = read_file(path);
  std::string text;
  text.reserve(content.size() + 1);
  Index number = 0;
  for (std::string_view piece : split(content, '\n')) {
    if (piece.starts_with("\xEF\xBB\xBF")) piece.remove_prefix(3);
    while (piece.ends_with('\r')) piece.remove_suffix(1);
    for (const std::string_view line : split(piece, '\r')) {
      ++number;
      if (!append_composed(line, text)) throw not_utf8(path, number);
      text += '\n';
    }
  }
  return text;
}

std::string composed(std::string_view name) {
  std::string text;
  return append_composed(name, text) ? text : std::string(name);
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
