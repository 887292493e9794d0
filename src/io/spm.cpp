#include <algorithm>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/estimates.hpp"
#include "semcortex/io/matlab.hpp"
#include "semcortex/io/nifti.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::io {
namespace {

constexpr std::string_view basis_mark = "*bf(";

/// From a name such as "Sn(2) bear*bf(1)". Movement regressors and constants have no basis function.
struct SpmRegressor {
  std::string session;
  std::string name;
  Index basis = 0;

  explicit SpmRegressor(std::string_view text) {
    if (const std::size_t end = text.find(") "); text.starts_with("Sn(") && end != std::string_view::npos) {
      session = text.substr(3, end - 3);
      text.remove_prefix(end + 2);
    }
    if (const std::size_t mark = text.rfind(basis_mark);
        mark != std::string_view::npos && text.ends_with(')')) {
      basis = to_integer(split(text.substr(mark + basis_mark.size()), ')')[0]).value_or(0);
      text = text.substr(0, mark);
    }
    name = trimmed(text);
  }

  /// A parametric modulator is named as in "bearxtime^1", and a Volterra term as in "bear*bf(1)xcat".
  [[nodiscard]] bool is_condition() const {
    const std::size_t power = name.rfind('^');
    const bool modulator = power != std::string::npos && to_integer(name.substr(power + 1));
    return basis == 1 && !name.empty() && !modulator && !name.contains(basis_mark);
  }
};

std::optional<Path> beta_image(const Path& folder, Index number) {
  for (const char* extension : {"nii", "nii.gz", "img", "img.gz"})
    if (Path file = folder / fmt::format("beta_{:04}.{}", number, extension); exists(file)) return file;
  return std::nullopt;
}

/// Empty if any description has been overwritten, or cut off by the end of its field.
std::vector<std::string> names_in_descriptions(const Path& folder) {
  constexpr std::size_t longest_whole = 78;
  std::vector<std::string> names;
  while (const std::optional<Path> file = beta_image(folder, std::ssize(names) + 1)) {
    const std::string description = read_nifti_header(*file).description;
    const std::size_t name = description.find(") - Sn(");
    if (name == std::string::npos || description.size() > longest_whole) return {};
    names.push_back(composed(description.substr(name + 4)));
  }
  // A design ends with its constants, so otherwise a file is missing.
  return !names.empty() && names.back().ends_with(") constant") ? names : std::vector<std::string>();
}

std::vector<std::string> names_in_design(const Path& folder) {
  if (!exists(folder / "SPM.mat"))
    throw InputError(
        "{}: has no SPM.mat, and no whole series of beta_0001.nii, ... whose descrip fields name their "
        "regressors",
        folder.string());
  const MatlabValue cells = MatlabValue::read(folder / "SPM.mat", "SPM").field("xX").field("name");
  std::vector<std::string> names;
  for (Index i = 0; i < element_count(cells.shape()); ++i) names.push_back(cells.cell(i).text());
  return names;
}

}  // namespace

// The descriptions come first because SPM.mat can take up hundreds of megabytes.
ListedEstimates list_spm_betas(const Path& folder) {
  constexpr Index hrf_and_derivatives = 3;
  std::vector<std::string> names = names_in_descriptions(folder);
  if (names.empty()) names = names_in_design(folder);
  ListedEstimates listed;
  for (Index i = 0; i < std::ssize(names); ++i) {
    const SpmRegressor regressor(names[i]);
    if (regressor.basis > hrf_and_derivatives)
      throw InputError(
          "{}: has {}, so no one beta is a condition's response\n"
          "For a FIR or other flexible basis, write the study table yourself.",
          folder.string(), names[i]);
    if (!regressor.is_condition()) {
      listed.left_out.push_back(regressor.name +
                                (regressor.basis > 1 ? fmt::format("*bf({})", regressor.basis) : ""));
    } else if (const std::optional<Path> file = beta_image(folder, i + 1)) {
      listed.estimates.push_back({regressor.name, regressor.session, *file});
    } else {
      throw InputError("{}: lacks beta_{:04}.nii, the estimate of {}", folder.string(), i + 1, names[i]);
    }
  }
  return listed;
}

}  // namespace semcortex::io
