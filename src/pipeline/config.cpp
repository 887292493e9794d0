#include "pipeline/config.hpp"

#include <fmt/ranges.h>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::pipeline {

Config::Config(const io::Path& path)
    : path_(std::filesystem::absolute(path)), entries_(cli::read_ini(path)) {}

KeyValues Config::read(const std::string& section, const std::function<bool(const std::string&)>& takes) {
  sections_.insert(section);
  const auto set_in_section = [&](const std::string& key) {
    return std::ranges::any_of(
        entries_, [&](const auto& entry) { return entry.section == section && entry.key == key; });
  };
  KeyValues settings;
  for (std::size_t line = 0; line < entries_.size(); ++line) {
    const cli::IniEntry& entry = entries_[line];
    const bool shared = entry.section.empty() && takes && takes(entry.key);
    if (shared || entry.section == section) read_.insert(line);
    if (entry.section == section || (shared && !set_in_section(entry.key)))
      settings.emplace_back(entry.key, entry.value);
  }
  return settings;
}

bool Config::has(const std::string& section) const {
  return std::ranges::contains(entries_, section, &cli::IniEntry::section);
}

void Config::check_all_read() const {
  for (std::size_t line = 0; line < entries_.size(); ++line) {
    if (read_.contains(line)) continue;
    const cli::IniEntry& entry = entries_[line];
    if (entry.section.empty())
      throw InputError(
          "no step takes {} from the top of the file\nCheck its spelling, or move it under its step.",
          entry.key);
    throw InputError("[{}] is not a section of this pipeline\nIts sections are {}.", entry.section,
                     fmt::join(sections_, ", "));
  }
}

bool has_key(const KeyValues& settings, std::string_view key) {
  return std::ranges::contains(settings, key, &KeyValues::value_type::first);
}

Words words_of(const KeyValues& settings) {
  Words words;
  for (const auto& [key, value] : settings) {
    if (value.empty()) throw InputError("{} has no value", key);
    words.push_back(fmt::format("--{}={}", key, value));
  }
  return words;
}

std::string with_field(std::string text, std::string_view field, const std::string& value) {
  for (std::size_t at = text.find(field); at != std::string::npos; at = text.find(field, at + value.size()))
    text.replace(at, field.size(), value);
  return text;
}

Words pieces_of(std::string_view text, char separator) {
  Words pieces;
  for (const std::string_view piece : split(text, separator))
    if (!trimmed(piece).empty()) pieces.emplace_back(trimmed(piece));
  return pieces;
}

Words listed_in(const Words& lines) {
  Words items;
  for (const std::string& line : lines)
    for (std::string& item : pieces_of(line, line.contains(',') ? ',' : ' '))
      items.push_back(std::move(item));
  return items;
}

}  // namespace semcortex::pipeline
