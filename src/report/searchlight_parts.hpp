#pragma once

#include "semcortex/report/brain_view.hpp"

namespace semcortex::report {

/// A test of a searchlight's maps, and the datasets that it leaves in each map's group.
struct MapCorrection {
  std::string_view name;  ///< in --correction
  const char* p;
  const char* label;
  const char* null = nullptr;
  const char* null_label = nullptr;
};

inline constexpr std::array<MapCorrection, 6> map_corrections{
    {{"max", "p_fwe", "family-wise p", "null_max"},
     {"fdr", "q", "FDR q"},
     {"cluster", "p_cluster", "cluster-mass p", "null_cluster_mass", "cluster mass"},
     {"cluster size", "p_cluster_size", "cluster-size p"},
     {"tfce", "p_tfce", "TFCE p", "null_tfce", "TFCE"},
     {"none", "p", "uncorrected p"}}};

/// How a searchlight's maps were made and judged, with what an older result implies.
struct SearchRecord {
  explicit SearchRecord(const Source& source);

  [[nodiscard]] double level_of(std::string_view correction) const {
    return correction == "fdr" ? fdr : alpha;
  }

  std::vector<std::string> maps;
  std::vector<std::string> corrections;  ///< the first decides
  std::string measure;
  double alpha;
  double fdr;
  bool over_subjects;
  bool on_surface;
};

inline std::string map_dataset(const std::string& map, const std::string& array) {
  return "models/" + map + "/" + array;
}

/// "model", "partial" or "difference".
std::string kind_of_map(const Source& source, const std::string& map);

void add_searchlight_methods(const Source& source, const SearchRecord& search, Page& page);

/// Fills in the table and its landmarks: the clusters or, in a result with none, each map's peak.
void list_places(const Source& source, const SearchRecord& search, BrainView& view);

/// The view's maps and table, on the mesh that the result holds. Its mask is not used.
void add_surface_view(const Source& source, const BrainView& view, Page& page);

}  // namespace semcortex::report
