#pragma once

#include <span>
#include <string>

#include "semcortex/core/index.hpp"

namespace semcortex::report {

/// "10,000".
std::string grouped(double count);

/// "1 subject", "1,705 categories". The plural adds an s unless it is given.
std::string counted(double count, std::string_view noun, std::string_view plural = "");

/// "image, text and behaviour".
std::string listed(std::span<const std::string> names);

/// Two significant digits: "0.032", "0.00010", "3.1e-07"; "n/a" for NaN.
std::string p_text(double p);

}  // namespace semcortex::report
