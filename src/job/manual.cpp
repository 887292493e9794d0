#include "job/manual.hpp"

#include <algorithm>

#include "job/common_settings.hpp"
#include "semcortex/cli/help.hpp"
#include "semcortex/job/command.hpp"

namespace semcortex::job {
namespace {

using Describe = std::string (*)(const cli::Options&);

std::string describe_command(const CommandEntry& entry, Describe describe) {
  cli::Options options;
  const std::unique_ptr<Command> command = entry.make();
  command->define(options);
  return describe(options);
}

std::string describe_common(Describe describe) {
  cli::Options options;
  CommonSettings common;
  common.define(options);
  return describe(options);
}

std::string overview() {
  std::string text =
      "semcortex finds out how meaning is represented in fMRI data.\n\nUsage: [mpirun -np N] semcortex "
      "COMMAND [options]\n\n";
  for (const auto& [name, entry] : commands()) text += fmt::format("  {:<23} {}\n", name, entry.summary);
  return text +
         "\n  COMMAND --help          List a command's options.\n"
         "  submit PIPELINE CONFIG  Run a whole paper, as Slurm jobs or on this machine.\n"
         "  reference               Print every option, as Markdown.\n"
         "  completion              Print a script for bash: source <(semcortex completion)\n";
}

std::string command_help(const std::string& name) {
  const CommandEntry& entry = commands().at(name);
  return fmt::format("Usage: semcortex {} [options]\n\n{}\n\n{}\nFor every command:\n{}", name, entry.summary,
                     describe_command(entry, cli::help_text), describe_common(cli::help_text));
}

std::string reference() {
  std::string text =
      "# Options\n\nThis page is the output of `semcortex reference`.\n\n## Every command\n\n" +
      describe_common(cli::reference_text);
  for (const auto& [name, entry] : commands()) {
    text +=
        fmt::format("\n## {}\n\n{}\n\n{}", name, entry.summary, describe_command(entry, cli::reference_text));
  }
  // The page must not depend on where the program lies.
  const std::string presets = shipped_file("").string();
  for (std::size_t at = text.find(presets); at != std::string::npos; at = text.find(presets, at)) {
    text.replace(at, presets.size(), "mpi_jobs/presets/");
  }
  return text;
}

std::string completion() {
  std::map<std::string, std::string> next_words;
  std::string cases;
  for (const auto& [name, entry] : commands()) {
    const std::vector<std::string_view> parts = split(name, ' ');
    next_words[""] += fmt::format("{} ", parts[0]);
    if (parts.size() > 1) next_words[std::string(parts[0])] += fmt::format("{} ", parts[1]);
    cases += fmt::format("    '{}:-'*|'{} '*':-'*) words='{} {}' ;;\n", name, name,
                         describe_command(entry, cli::option_names), describe_common(cli::option_names));
  }
  for (const auto& [before, words] : next_words)
    cases += fmt::format("    '{}:'*) words='{}' ;;\n", before, words);
  return "_semcortex() {\n  local words='' word=${COMP_WORDS[COMP_CWORD]}\n"
         "  case \"${COMP_WORDS[*]:1:COMP_CWORD-1}:$word\" in\n" +
         cases +
         "  esac\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
         "complete -o default -F _semcortex semcortex\n";
}

}  // namespace

std::optional<std::string> manual_page(const std::string& command, const std::vector<std::string>& words) {
  const auto asks_for_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (words.empty() || words[0] == "help" || std::ranges::any_of(words, asks_for_help)) {
    return command.empty() ? overview() : command_help(command);
  }
  if (words[0] == "--version") return "semcortex " SEMCORTEX_VERSION "\n";
  if (words[0] == "reference") return reference();
  if (words[0] == "completion") return completion();
  return std::nullopt;
}

}  // namespace semcortex::job
