#pragma once

#include <span>
#include <string>
#include <string_view>

#include "semcortex/core/image.hpp"

namespace semcortex::drawing {

/// Any bytes as the text or a quoted attribute of XML or HTML.
std::string escaped(std::string_view text);

std::string base64(std::span<const std::byte> bytes);

/// The bytes of a PNG file, compressed for speed.
std::string png_of(const Image& image);

/// So many decimals, with a true minus sign; "n/a" for NaN.
std::string fixed(double value, int decimals);

/// In pixels, by the widths of Arial and Helvetica.
double text_width(std::string_view text, double size);

/// Cut short with an ellipsis if it is wider than `width`.
std::string shortened(std::string_view text, double size, double width);

}  // namespace semcortex::drawing
