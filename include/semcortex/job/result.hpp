#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "semcortex/io/hdf5.hpp"

namespace semcortex::job {

using Json = nlohmann::ordered_json;

inline constexpr int format_version = 1;

/// A result while it is being written. The settings, digests and versions are recorded for the command.
class Result {
 public:
  Result(io::Path folder, io::Hdf5File& file) : folder_(std::move(folder)), hdf5_(&file) {}

  [[nodiscard]] io::Hdf5File& hdf5() { return *hdf5_; }

  /// The headline numbers, for summary.json. NaN is written as null.
  [[nodiscard]] Json& summary() { return summary_; }

  /// Where to write a file that is to appear in the output folder as `name`. Makes its subfolders.
  [[nodiscard]] io::Path file(const io::Path& name) const;

  /// A sentence for the user: printed at the end, and kept under "findings" in summary.json.
  void finding(std::string sentence) { findings_.push_back(std::move(sentence)); }
  [[nodiscard]] const std::vector<std::string>& findings() const { return findings_; }

 private:
  io::Path folder_;
  io::Hdf5File* hdf5_;
  Json summary_ = Json::object();
  std::vector<std::string> findings_;
};

/// A finished result, as another command's input. Pass `hdf5.path()` to Job::input.
struct StoredResult {
  /// Throws InputError if the folder holds no complete result, or (unless `expected_command` is empty)
  /// that of another command.
  explicit StoredResult(const io::Path& folder, const std::string& expected_command = "");

  /// Another version may compute otherwise, so its shuffles cannot be added to.
  [[nodiscard]] bool is_from_this_version() const;

  io::Hdf5File hdf5;
  std::string command;
  Json settings;  ///< for each option, a list of words with absolute paths
  Json inputs;    ///< for each input file, its digest
  Json summary;
};

}  // namespace semcortex::job
