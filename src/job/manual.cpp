#include "job/manual.hpp"

#include <algorithm>

#include "job/common_settings.hpp"
#include "semcortex/cli/help.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/job/topic.hpp"

namespace semcortex::job {
namespace {

/// The options live as long as the settings that they are bound to.
template <class Settings>
std::shared_ptr<const cli::Options> options_of(std::unique_ptr<Settings> settings) {
  const auto both = std::make_shared<std::pair<std::unique_ptr<Settings>, cli::Options>>();
  both->first = std::move(settings);
  both->first->define(both->second);
  return {both, &both->second};
}

std::shared_ptr<const cli::Options> common_options() {
  return options_of(std::make_unique<CommonSettings>());
}

std::vector<Topic> all_topics() {
  std::vector<Topic> topics = other_topics();
  for (const auto& [name, entry] : commands())
    topics.push_back({name, "", entry.summary, options_of(entry.make()), true});
  std::ranges::sort(topics, {}, &Topic::name);
  return topics;
}

std::string overview() {
  std::string text =
      "semcortex finds out how meaning is represented in fMRI data.\n\nUsage: [mpirun -np N] semcortex "
      "COMMAND [options]\n\n";
  for (const Topic& topic : all_topics()) text += fmt::format("  {:<23} {}\n", topic.name, topic.summary);
  return text +
         "\n  COMMAND --help          List a command's options.\n"
         "  reference               Print every option, as Markdown.\n"
         "  completion              Print a script for bash: source <(semcortex completion)\n";
}

std::string help_on(const std::string& name) {
  const std::vector<Topic> topics = all_topics();
  const auto topic = std::ranges::find(topics, name, &Topic::name);
  if (topic == topics.end()) return overview();
  return fmt::format(
      "Usage: semcortex {} [options]\n\n{}\n\n{}{}", trimmed(name + " " + topic->arguments), topic->summary,
      cli::help_text(*topic->options),
      topic->takes_common_options ? "\nFor every command:\n" + cli::help_text(*common_options()) : "");
}

std::string reference() {
  std::string text =
      "# Options\n\nThis page is the output of `semcortex reference`.\n\n## Every command\n\n" +
      cli::reference_text(*common_options());
  for (const Topic& topic : all_topics())
    text += fmt::format("\n## {}\n\n{}{}\n\n{}", topic.name, topic.summary,
                        topic.takes_common_options ? "" : " It takes only these options.",
                        cli::reference_text(*topic.options));
  // The page must not depend on where the program lies.
  const std::string presets = shipped_file("").string();
  for (std::size_t at = text.find(presets); at != std::string::npos; at = text.find(presets, at)) {
    text.replace(at, presets.size(), "mpi_jobs/presets/");
  }
  return text;
}

/// "a b" for a placeholder such as "a|b,...", and nothing for one such as "FILE".
std::string choices_in(std::string_view placeholder) {
  std::string choices(placeholder.substr(0, placeholder.find_first_of(", ")));
  if (!choices.contains('|') || choices != lower_case(choices)) return "";
  std::ranges::replace(choices, '|', ' ');
  return choices;
}

/// The patterns are matched against "WORDS BEFORE:WORD", and the first that fits wins.
std::string completion_cases(const Topic& topic) {
  std::string names;
  std::string values;
  for (const auto& options : {topic.options, topic.takes_common_options ? common_options() : nullptr}) {
    if (!options) continue;
    names += cli::option_names(*options) + " ";
    for (const cli::Option& option : options->all())
      if (const std::string choices = choices_in(option.placeholder); !choices.empty())
        values += fmt::format("    '{} '*'--{}:'*) words='{}' ;;\n", topic.name, option.name, choices);
  }
  return fmt::format("    '{0}:-'*|'{0} '*':-'*) words='{1}' ;;\n{2}", topic.name, names, values);
}

std::string completion() {
  std::map<std::string, std::string> next_words{{"", "reference completion "}};
  std::string cases;
  for (const Topic& topic : all_topics()) {
    const std::vector<std::string_view> parts = split(topic.name, ' ');
    next_words[""] += fmt::format("{} ", parts[0]);
    if (parts.size() > 1) next_words[std::string(parts[0])] += fmt::format("{} ", parts[1]);
    if (!topic.arguments.empty()) next_words[topic.name] = choices_in(topic.arguments);
    cases += completion_cases(topic);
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

std::vector<Topic>& other_topics() {
  static std::vector<Topic> topics;
  return topics;
}

std::optional<std::string> manual_page(const std::string& command, const std::vector<std::string>& words) {
  const auto asks_for_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (words.empty()) return overview();
  if (words[0] == "help" || std::ranges::any_of(words, asks_for_help))
    return help_on(command.empty() ? words[0] : command);
  if (words[0] == "--version") return "semcortex " SEMCORTEX_VERSION "\n";
  if (words[0] == "reference") return reference();
  if (words[0] == "completion") return completion();
  return std::nullopt;
}

}  // namespace semcortex::job
