#include "searchlight/stored_maps.hpp"

#include <fmt/format.h>

namespace semcortex::searchlight {
namespace {

constexpr std::array null_parts{
    std::pair{"null_max", &rsa::MapNull::max}, std::pair{"null_cluster_size", &rsa::MapNull::cluster_size},
    std::pair{"null_cluster_mass", &rsa::MapNull::cluster_mass}, std::pair{"null_tfce", &rsa::MapNull::tfce}};

}  // namespace

std::string map_path(const std::string& map, std::string_view dataset) {
  return fmt::format("models/{}{}{}", map, dataset.empty() ? "" : "/", dataset);
}

Vector stored_vector(const io::Hdf5File& file, const std::string& name) {
  return as_vector(file.read<double>(name));
}

void store_null(io::Hdf5File& file, const std::string& map, const rsa::MapNull& null) {
  store_labelled(file, map_path(map, "at_least"), null.at_least);
  for (const auto& [name, part] : null_parts)
    if (!(null.*part).empty()) store_labelled(file, map_path(map, name), null.*part, "shuffle");
}

rsa::MapNull stored_null(const io::Hdf5File& file, const std::string& map) {
  rsa::MapNull null;
  null.at_least = file.read<std::int64_t>(map_path(map, "at_least"));
  for (const auto& [name, part] : null_parts)
    if (file.has(map_path(map, name))) null.*part = file.read<double>(map_path(map, name));
  return null;
}

}  // namespace semcortex::searchlight
