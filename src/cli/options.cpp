#include "semcortex/cli/options.hpp"

#include <algorithm>

namespace semcortex::cli {

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::positional() {
  is_positional = true;
  return *this;
}

Option& Option::extendable() {
  is_extendable = true;
  return *this;
}

Option& Option::above(double bound) {
  lowest_excluded = true;
  return at_least(bound);
}

Option& Option::at_least(double bound) {
  lowest = bound;
  return *this;
}

Option& Option::at_most(double bound) {
  highest = bound;
  return *this;
}

Option& Option::shown_as(std::string text) {
  placeholder = std::move(text);
  return *this;
}

bool Options::given(std::string_view name) const {
  const auto found = std::ranges::find(options_, name, &Option::name);
  ensure(found != options_.end(), "a defined option");
  return found->given;
}

std::vector<Word> Options::split_at_commas(const std::vector<Word>& words) {
  std::vector<Word> pieces;
  for (const Word& word : words) {
    for (const std::string_view between_commas : split(word.text, ',')) {
      for (const std::string_view piece : split(trimmed(between_commas), ' ')) {
        if (!piece.empty()) pieces.push_back({std::string(piece), word.folder});
      }
    }
  }
  if (pieces.empty()) throw InputError("the list is empty");
  return pieces;
}

}  // namespace semcortex::cli
