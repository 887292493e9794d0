#include "semcortex/inputs/spelling.hpp"

#include <map>
#include <set>

#include "semcortex/core/error.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::inputs {

std::string spelling_key(std::string_view name) {
  name = name.substr(0, name.find_last_not_of('.') + 1);
  const auto letters = std::ranges::count_if(name, [](char byte) { return (byte & 0xc0) != 0x80; });
  return letters > 1 ? io::case_folded(name) : std::string(name);
}

void check_spelt_alike(const std::vector<std::string>& names, std::string_view kind) {
  std::map<std::string, std::string_view> spellings;
  for (const std::string_view name : std::set<std::string_view>(names.begin(), names.end()))
    if (const auto [entry, is_new] = spellings.emplace(spelling_key(name), name); !is_new)
      throw InputError(
          "has the {} \"{}\" and \"{}\"\nSpell them alike, or give them clearly different names.", kind,
          entry->second, name);
}

}  // namespace semcortex::inputs
