#include "semcortex/cli/help.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace semcortex::cli {
namespace {

std::string usage_of(const Option& option) {
  return "--" + option.name + (option.placeholder.empty() ? "" : " " + option.placeholder);
}

std::string meaning_of(const Option& option, const Options& options) {
  std::string text = option.help;
  const std::string initial = fmt::format("{}", fmt::join(option.resolve().words, ","));
  if (option.is_required) {
    text += " Required.";
  } else if (!initial.empty() && initial != "false") {
    text += fmt::format(" Default: {}.", initial);
  }
  for (const auto& [preset, values] : options.presets()) {
    if (values.contains(option.name))
      text += fmt::format(" With --preset {}: {}.", preset, values.at(option.name));
  }
  return text;
}

std::string wrapped(const std::string& text) {
  constexpr std::size_t width = 94;
  std::string lines;
  std::size_t column = width;
  for (const std::string_view word : split(text, ' ')) {
    if (column + word.size() >= width) {
      lines += "\n     ";
      column = 0;
    }
    lines += fmt::format(" {}", word);
    column += word.size() + 1;
  }
  return lines;
}

std::string table_cell(const std::string& text) {
  return fmt::format("{}", fmt::join(split(text, '|'), "\\|"));
}

}  // namespace

std::string help_text(const Options& options) {
  std::string text;
  for (const Option& option : options.all())
    text += fmt::format("  {}{}\n", usage_of(option), wrapped(meaning_of(option, options)));
  return text;
}

std::string reference_text(const Options& options) {
  std::string text = "| option | meaning |\n|---|---|\n";
  for (const Option& option : options.all()) {
    text +=
        fmt::format("| `{}` | {} |\n", table_cell(usage_of(option)), table_cell(meaning_of(option, options)));
  }
  return text;
}

std::string option_names(const Options& options) {
  std::string names = "--help";
  for (const Option& option : options.all()) names += " --" + option.name;
  return names;
}

std::string shell_quoted(const std::string& word) {
  const auto harmless = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./:=,+@%").contains(static_cast<char>(letter));
  };
  if (!word.empty() && std::ranges::all_of(word, harmless)) return word;
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

}  // namespace semcortex::cli
