#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace semcortex {

/// A fault in the user's files or options (exit code 2). The first line gives the place and the cause;
/// further lines give the values and the remedy.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Checks an invariant of the program itself, in every build type.
inline void ensure(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(std::string("internal error: expected ") + invariant);
}

/// Runs `work`, and puts `place` (a file, an option) in front of an InputError that it throws.
template <class Work>
decltype(auto) in_context(std::string_view place, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

}  // namespace semcortex
