#pragma once

#include "semcortex/job/result.hpp"

namespace semcortex::report {

using job::Json;

/// A finished result to report on. An older result may lack an option, which then counts as not set.
struct Source : job::StoredResult {
  explicit Source(const io::Path& result_folder) : StoredResult(result_folder), folder(result_folder) {}

  [[nodiscard]] std::vector<std::string> words(const std::string& option) const;
  [[nodiscard]] std::string word(const std::string& option) const;  ///< the first, or empty
  [[nodiscard]] double number(const std::string& option) const;     ///< NaN if not set
  [[nodiscard]] bool flag(const std::string& option) const { return word(option) == "true"; }
  [[nodiscard]] bool is_set(const std::string& option) const { return !word(option).empty(); }

  /// One of the summary's "sizes", or 0.
  [[nodiscard]] Index size(const std::string& label) const;

  io::Path folder;
  Index results_on_page = 1;  ///< among which the page's bytes are shared
};

}  // namespace semcortex::report
