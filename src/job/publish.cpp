#include "job/report_files.hpp"
#include "semcortex/cli/help.hpp"

namespace semcortex::job {
namespace {

std::string pretty(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// The command that makes this result again from any folder. Defaults are not spelt out: some depend on other
/// options, and some are refused beside them.
std::string command_line(const Job::State& state) {
  if (state.borrowed_command_line) return *state.borrowed_command_line;
  std::string line = "semcortex " + state.fingerprint.command;
  for (const cli::Option& option : state.options.all()) {
    if (!option.given || (!option.changes_result && option.name != "preset")) continue;
    const std::vector<std::string> words =
        option.changes_result ? state.fingerprint.settings.at(option.name) : option.resolve().words;
    if (words.empty() || words[0].empty()) continue;
    line += " --" + option.name;
    if (option.arity == cli::Option::Arity::flag) {
      line += words[0] == "false" ? "=false" : "";
    } else {
      for (const std::string& word : words) line += " " + cli::shell_quoted(word);
    }
  }
  return line;
}

Json full_summary(const Job::State& state, Result& result) {
  Json summary{{"command", state.fingerprint.command},
               {"format_version", format_version},
               {"program_version", SEMCORTEX_VERSION}};
  summary.update(result.summary());
  summary["sizes"] = state.sizes;
  summary["findings"] = result.findings();
  summary["warnings"] = state.warnings;
  return summary;
}

void record_provenance(const Job::State& state, const Json& summary, io::Hdf5File& file) {
  file.set_attribute("/", "format_version", format_version);
  file.set_attribute("/", "program_version", SEMCORTEX_VERSION);
  file.set_attribute("/", "command", state.fingerprint.command);
  file.set_attribute("/", "command_line", command_line(state));
  file.set_attribute("/", "settings", state.fingerprint.settings_json());
  file.set_attribute("/", "inputs", state.fingerprint.inputs_json());
  file.set_attribute("/", "summary", pretty(summary));
}

/// An adopted file stays a valid checkpoint until this last moment.
void drop_checksums(const io::Path& path) {
  io::sync_to_disk(path);
  io::Hdf5File file = io::Hdf5File::update(path);
  file.remove(parallel::block_checksums);
  file.close();
}

}  // namespace

void publish_result(Job::State& state, const std::function<void(Result&)>& write,
                    const parallel::StageRows* adopted) {
  if (!state.folder) throw std::logic_error("a result was published before Job::begin");
  const OutputFolder& folder = *state.folder;
  const io::Path draft = folder.new_draft();
  const io::Path path = adopted != nullptr ? adopted->file() : draft / "result.h5";
  io::Hdf5File file = adopted != nullptr ? io::Hdf5File::update(path) : io::Hdf5File::create(path);
  Result result(draft, file);
  write(result);
  Json summary = full_summary(state, result);
  record_provenance(state, summary, file);
  file.close();

  std::vector<std::string> files = files_below(draft);
  files.emplace_back("summary.json");
  if (adopted != nullptr) files.emplace_back("result.h5");
  summary["files"] = files;
  summary["run"] = run_record(state);
  io::write_file(draft / "summary.json", pretty(summary));

  folder.check_replaceable(files, state.inputs);
  if (adopted != nullptr) drop_checksums(path);
  withdraw_report(state);
  folder.install(files, path, state.inputs);
  state.published = true;
  for (const std::string& finding : result.findings()) fmt::print("{}\n", finding);
  fmt::print("The result is in {}\n", state.out.string());
  add_missing_report(state);
}

}  // namespace semcortex::job
