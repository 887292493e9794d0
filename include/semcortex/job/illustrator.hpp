#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "semcortex/io/files.hpp"

namespace semcortex::job {

struct Report {
  std::string html;
  std::map<std::string, std::string> figures;  ///< the bytes of each, by its path in the folder
  std::vector<std::string> faults;
};

/// Draws the report of finished results. If the program sets it, each result gets a report once it is safe.
std::function<Report(std::span<const io::Path>)>& illustrator();

/// Replaces the folder's report, report.html last, and prints its faults as warnings. Without `force`, throws
/// InputError rather than replace a file that no report made.
void install_report(Report report, const io::Path& folder, bool force);

}  // namespace semcortex::job
