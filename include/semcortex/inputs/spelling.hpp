#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace semcortex::inputs {

/// The same for names that differ only in letter case, letter width or a final full stop. A single letter
/// keeps its case, since letters are stimuli too.
std::string spelling_key(std::string_view name);

/// Refuses two names with one key, as a slip in typing would split one group in two. `kind` is such as
/// "classes".
void check_spelt_alike(const std::vector<std::string>& names, std::string_view kind);

}  // namespace semcortex::inputs
