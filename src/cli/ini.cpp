#include "semcortex/cli/ini.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::cli {
namespace {

std::string unquoted_value(std::string_view text) {
  const bool quoted =
      text.size() >= 2 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front();
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

/// Boost puts the section and a dot before each key.
IniEntry entry_of(const boost::program_options::option& line) {
  std::string name = lower_case(line.string_key);
  std::ranges::replace(name, '_', '-');
  IniEntry entry{"", name, unquoted_value(trimmed(line.value.at(0)))};
  if (const std::size_t dot = name.find('.'); dot != std::string::npos) {
    entry.section = trimmed(std::string_view(name).substr(0, dot));
    entry.key = name.substr(dot + 1);
  }
  if (entry.section == "default") entry.section.clear();
  if (entry.key.starts_with("--")) entry.key.erase(0, 2);
  return entry;
}

}  // namespace

std::vector<IniEntry> read_ini(const io::Path& path) {
  const std::string content = io::read_text(path);
  std::stringstream lines;
  for (const std::string_view line : split(content, '\n')) {
    if (!trimmed(line).starts_with(';')) lines << trimmed(line.substr(0, line.find(" ;"))) << '\n';
  }
  std::vector<IniEntry> entries;
  try {
    const boost::program_options::options_description none;
    for (const auto& line : boost::program_options::parse_config_file(lines, none, true).options)
      entries.push_back(entry_of(line));
  } catch (const boost::program_options::invalid_config_file_syntax& error) {
    // Boost's own message never ends for a line that holds its placeholder, %invalid_line%.
    throw InputError("{}: the line \"{}\" is neither key = value nor [section]", path.string(),
                     error.tokens());
  }
  return entries;
}

}  // namespace semcortex::cli
