#include "semcortex/io/matrix_source.hpp"

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {

MatrixSource MatrixSource::parse(std::string_view text, const Path& folder) {
  const auto exists = [&](std::string_view file) {
    std::error_code ignored;
    return std::filesystem::exists(folder / file, ignored);
  };
  std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || exists(text)) return {folder / text, "", std::nullopt};
  for (std::size_t earlier = text.find(':'); earlier < colon; earlier = text.find(':', earlier + 1)) {
    if (exists(text.substr(0, earlier)) && !exists(text.substr(0, colon))) colon = earlier;
  }
  MatrixSource source{folder / text.substr(0, colon), std::string(text.substr(colon + 1)), std::nullopt};
  const std::size_t bracket = source.name.rfind('[');
  if (bracket != std::string::npos && source.name.ends_with(']')) {
    source.element = to_integer(source.name.substr(bracket + 1, source.name.size() - bracket - 2));
    if (source.element.value_or(-1) < 0)
      throw InputError("{}: the element must be a whole number, counted from 0", text);
    source.name.resize(bracket);
  }
  return source;
}

std::string MatrixSource::describe() const {
  return file.string() + (name.empty() && !element ? "" : ":" + name) +
         (element ? fmt::format("[{}]", *element) : "");
}

}  // namespace semcortex::io
