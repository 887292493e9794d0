#pragma once

#include <optional>

#include "pipeline/config.hpp"

namespace semcortex::pipeline {

/// The shape of a submission, from [pipeline] and the command line.
struct Scope {
  io::Path out;
  Words subjects;
  Words skip;
  Index shards = 1;
  bool force = false;
};

/// A step while its settings are being gathered.
struct Draft {
  std::string name;
  std::string command;
  KeyValues settings;
  Words after = {};
  bool per_subject = false;

  void add(const std::string& key, const std::string& value) { settings.emplace_back(key, value); }

  /// Leaves the user's own value in place, if there is one.
  void suggest(const std::string& key, const std::string& value);

  /// Removes a key, and returns its values.
  Words take(const std::string& key);
};

/// Turns a config into steps. A paper's pipeline drafts each step, wires it to earlier ones, and adds it.
class Planner {
 public:
  Planner(Config& config, Scope scope);

  [[nodiscard]] const Scope& scope() const { return scope_; }

  /// With the settings of the command's section, and those from the top of the file that it takes. `only`
  /// narrows the latter.
  Draft draft(const std::string& command, const Words& only = {});

  /// For a step that runs only if the config has its section.
  std::optional<Draft> optional_draft(const std::string& command);

  /// The folder of an earlier step's result, which `reader` will therefore wait for.
  [[nodiscard]] std::string result_of(const std::string& step, Draft& reader) const;

  /// Also adds the command's sweep, if the config has one.
  void add(const Draft& draft);

  /// The same, but as shards of the shuffles and their merger, if the scope asks for that.
  void add_in_shards(const Draft& draft);

  /// Leaves out the skipped steps, and adds the report.
  std::vector<Step> finish();

 private:
  [[nodiscard]] Task task_of(const Draft& draft, const io::Path& folder, KeyValues labels) const;
  void add_tasks(Step& step, const Draft& draft, const io::Path& folder, const KeyValues& labels) const;
  void add_sweep(const Draft& draft);
  void drop_skipped();

  Config* config_;
  Scope scope_;
  std::vector<Step> steps_;
};

}  // namespace semcortex::pipeline
