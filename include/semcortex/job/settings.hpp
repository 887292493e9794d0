#pragma once

#include "semcortex/job/command.hpp"

namespace semcortex::job {

struct CommonSettings;

/// A command's options, shared ones included, for checking its settings without running it.
class Settings {
 public:
  explicit Settings(const std::string& command);
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;
  ~Settings();

  /// Throws InputError as the command would, but opens no input.
  void parse(const std::vector<std::string>& words);

  [[nodiscard]] const std::deque<cli::Option>& options() const { return options_.all(); }

  /// Null if the command has no such option.
  [[nodiscard]] const cli::Option* find(std::string_view option) const;

 private:
  std::string name_;
  std::unique_ptr<Command> command_;
  std::unique_ptr<CommonSettings> common_;
  cli::Options options_;
};

}  // namespace semcortex::job
