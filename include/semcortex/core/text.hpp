#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex {

/// Without leading and trailing white space, no-break spaces included.
std::string_view trimmed(std::string_view text);

/// ASCII letters in lower case: for keywords and headers, not for users' labels.
std::string lower_case(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The whole of `text` as a number (nan and inf included), whatever the locale.
std::optional<double> to_number(std::string_view text);

/// The whole of `text` as a whole number, also when written as 3.0 or 1e6.
std::optional<Index> to_integer(std::string_view text);

/// "arm, carrot, eye and 6 more".
std::string some_of(std::span<const std::string> names, Index most = 3);

/// "12 x 300".
std::string describe_shape(const Shape& shape);

/// "1.5 GB", in powers of 1024.
std::string describe_bytes(Index bytes);

/// Up to `most` of the candidates that are a few edits from `word`, nearest first.
std::vector<std::string> nearest_names(std::string_view word, std::span<const std::string> candidates,
                                       Index most = 1);

/// Orders w2 before w10.
bool natural_less(const std::string& left, const std::string& right);

}  // namespace semcortex
