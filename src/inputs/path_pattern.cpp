#include "inputs/path_pattern.hpp"

#include <glob.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <memory>

#include "inputs/marks.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/inputs/masks.hpp"

namespace semcortex::inputs {
namespace {

constexpr std::array<std::string_view, 2> path_marks{"{subject}", "{run}"};

/// A pattern as the shell would match it, and as an expression with a group for each mark.
struct Translation {
  std::string wildcards;
  std::string expression = "^";
  std::array<int, path_marks.size()> groups{};

  explicit Translation(std::string_view pattern) {
    while (!pattern.empty()) {
      const auto mark =
          std::ranges::find_if(path_marks, [&](auto text) { return pattern.starts_with(text); });
      mark == path_marks.end() ? add_letter(pattern[0]) : add_mark(groups[mark - path_marks.begin()]);
      pattern.remove_prefix(mark == path_marks.end() ? 1 : mark->size());
    }
    expression += '$';
  }

  void add_mark(int& group) {
    wildcards += '*';
    expression += group == 0 ? "([^/]+)" : fmt::format("\\{}", group);
    if (group == 0) group = std::ranges::max(groups) + 1;
  }

  void add_letter(char letter) {
    const auto escaped = [&](std::string_view special) {
      return std::string(special.contains(letter) ? "\\" : "") + letter;
    };
    wildcards += escaped("?[\\");
    expression += letter == '*' ? "[^/]*" : escaped("?[\\.^$+(){|");
  }
};

std::vector<std::string> paths_like(const std::string& wildcards) {
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, &globfree);
  ::glob(wildcards.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::ranges::sort(paths, natural_less);
  return paths;
}

}  // namespace

std::vector<PathMatch> match_paths(const io::Path& pattern) {
  const Translation translation((pattern / "").parent_path().string());
  regex_t expression{};
  ensure(regcomp(&expression, translation.expression.c_str(), REG_EXTENDED) == 0, "a sound expression");
  const std::unique_ptr<regex_t, decltype(&regfree)> owner(&expression, &regfree);
  std::vector<PathMatch> matches;
  for (const std::string& path : paths_like(translation.wildcards)) {
    std::array<regmatch_t, path_marks.size() + 1> parts{};
    if (regexec(&expression, path.c_str(), parts.size(), parts.data(), 0) != 0) continue;
    const auto part = [&](int group) {
      return group == 0 ? "" : path.substr(parts[group].rm_so, parts[group].rm_eo - parts[group].rm_so);
    };
    matches.push_back({path, part(translation.groups[0]), part(translation.groups[1])});
  }
  if (matches.empty()) throw InputError("{}: there is no such file or folder", pattern.string());
  return matches;
}

io::Path path_for_match(const io::Path& pattern, const PathMatch& match) {
  return replaced(path_for_subject(pattern, match.subject), path_marks[1], match.run);
}

}  // namespace semcortex::inputs
