#include "semcortex/report/source.hpp"

#include "semcortex/core/text.hpp"

namespace semcortex::report {

std::vector<std::string> Source::words(const std::string& option) const {
  return settings.value(option, std::vector<std::string>());
}

std::string Source::word(const std::string& option) const {
  const std::vector<std::string> all = words(option);
  return all.empty() ? "" : all[0];
}

double Source::number(const std::string& option) const {
  return to_number(word(option)).value_or(not_a_number);
}

Index Source::size(const std::string& label) const { return summary.at("sizes").value(label, Index{0}); }

}  // namespace semcortex::report
