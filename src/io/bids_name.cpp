#include "semcortex/core/text.hpp"
#include "semcortex/io/estimates.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::io {

std::map<std::string, std::string> bids_entities(const Path& file) {
  const std::string name = composed(file.filename().string());
  std::map<std::string, std::string> entities;
  for (const std::string_view part : split(name, '_'))
    if (const std::size_t hyphen = part.find('-'); hyphen != std::string_view::npos)
      entities.emplace(part.substr(0, hyphen), part.substr(hyphen + 1));
  return entities;
}

}  // namespace semcortex::io
