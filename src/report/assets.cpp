#include "report/assets.hpp"

#include <map>

namespace semcortex::report {

std::string_view asset(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files{
#include "assets.inc"
  };
  return files.contains(name) ? files.at(name) : "";
}

}  // namespace semcortex::report
