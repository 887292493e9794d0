#pragma once

#include "semcortex/report/page.hpp"

namespace semcortex::report {

/// How a searchlight's maps were judged, with what an older result implies.
struct MapCriteria {
  explicit MapCriteria(const Source& source);

  [[nodiscard]] double deciding_level() const { return corrections.at(0) == "fdr" ? fdr : alpha; }

  std::vector<std::string> corrections;  ///< the first decides
  double alpha;
  double fdr;
  double cluster_p;
  bool over_subjects;
  bool normal_p;
};

void add_searchlight_methods(const Source& source, Page& page);

}  // namespace semcortex::report
