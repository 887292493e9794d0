#pragma once

#include <map>
#include <set>

#include "semcortex/cli/options.hpp"
#include "semcortex/parallel/world.hpp"

namespace semcortex::job {

/// Everything that a result depends on.
struct Fingerprint {
  std::string command;
  std::map<std::string, std::vector<std::string>> settings;
  std::map<std::string, std::string> inputs;
  std::set<std::string> left_at_default =
      {};  ///< not stored; a result that is older than these still matches

  [[nodiscard]] std::string settings_json() const;
  [[nodiscard]] std::string inputs_json() const;
  [[nodiscard]] std::string json() const;

  /// Nothing if the text is damaged.
  static std::optional<Fingerprint> from_json(const std::string& text);

  /// What differs, a line each. A setting in `may_grow` is passed over if it is larger now.
  [[nodiscard]] std::vector<std::string> changes_since(const Fingerprint& earlier,
                                                       const std::set<std::string>& may_grow = {}) const;
};

/// Collective. The digest of each file, the reading being shared among the ranks.
std::map<std::string, std::string> digest_files(const parallel::World& world,
                                                const std::set<io::Path>& files);

std::string digest_text(std::uint64_t digest);

}  // namespace semcortex::job
