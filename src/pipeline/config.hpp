#pragma once

#include <functional>
#include <set>

#include "pipeline/plan.hpp"
#include "semcortex/cli/ini.hpp"

namespace semcortex::pipeline {

/// A pipeline's INI file, which notes what has been read from it so that no line is silently ignored.
class Config {
 public:
  explicit Config(const io::Path& path);

  [[nodiscard]] const io::Path& path() const { return path_; }

  /// A section's lines, after those from the top of the file that it `takes` and does not set itself.
  KeyValues read(const std::string& section, const std::function<bool(const std::string&)>& takes = {});

  [[nodiscard]] bool has(const std::string& section) const;

  /// Throws InputError for the first line that nothing has read.
  void check_all_read() const;

 private:
  io::Path path_;
  std::vector<cli::IniEntry> entries_;
  std::set<std::size_t> read_;
  std::set<std::string> sections_;
};

bool has_key(const KeyValues& settings, std::string_view key);

/// Each as --key=value.
Words words_of(const KeyValues& settings);

/// With `value` in the place of each `field`, such as {subject}.
std::string with_field(std::string text, std::string_view field, const std::string& value);

/// Trimmed, and without empty ones.
Words pieces_of(std::string_view text, char separator);

/// Items split by commas or, where there is none, by spaces.
Words listed_in(const Words& lines);

}  // namespace semcortex::pipeline
