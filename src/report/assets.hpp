#pragma once

#include <string_view>

namespace semcortex::report {

/// The text of a file of assets/, or nothing if there is no such file.
std::string_view asset(std::string_view name);

}  // namespace semcortex::report
