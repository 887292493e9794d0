#include <algorithm>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/estimates.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::io {
namespace {

/// From the line "/ContrastName3<tab>bear".
std::string contrast_name(std::span<const std::string> header, Index number) {
  const std::string key = fmt::format("/ContrastName{}", number);
  for (const std::string_view line : header) {
    if (line.substr(0, line.find_first_of(" \t")) != key) continue;
    const std::string_view name = trimmed(line.substr(key.size()));
    return std::string(name.starts_with('"') ? trimmed(split(name, '"')[1]) : name);
  }
  return "";
}

double weight_in(std::string_view word) { return to_number(word).value_or(0); }

/// A difference between conditions is not one, and nor is a placeholder of zeros.
bool weighs_a_condition(std::string weights) {
  std::ranges::replace(weights, '\t', ' ');
  const auto [least, most] = std::ranges::minmax(split(weights, ' '), {}, weight_in);
  return weight_in(least) >= 0 && weight_in(most) > 0;
}

Path feat_image(const Path& stem) {
  for (const char* extension : {".nii.gz", ".nii", ".img"})
    if (Path file = stem.string() + extension; exists(file)) return file;
  throw InputError("{}.nii.gz: is missing", stem.string());
}

}  // namespace

ListedEstimates list_feat_contrasts(const Path& folder, const std::string& stem) {
  const Path design = folder / "design.con";
  const std::vector<std::string> lines = read_lines(design);
  const auto matrix = std::ranges::find(lines, "/Matrix");
  if (matrix == lines.end())
    throw InputError("{}: has no /Matrix, so it is not FSL's list of contrasts", design.string());
  ListedEstimates listed;
  for (Index number = 1; number < lines.end() - matrix; ++number) {
    const std::string name = contrast_name({lines.begin(), matrix}, number);
    if (!weighs_a_condition(matrix[number]))
      listed.left_out.push_back(name.empty() ? fmt::format("contrast {}", number) : name);
    else if (name.empty())
      throw InputError("{0}: contrast {1} has no name\nWrite its condition after /ContrastName{1}.",
                       design.string(), number);
    else
      listed.estimates.push_back({name, "", feat_image(folder / (stem + std::to_string(number)))});
  }
  return listed;
}

}  // namespace semcortex::io
