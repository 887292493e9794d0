#include "pipeline/request.hpp"

#include "pipeline/local.hpp"
#include "pipeline/papers.hpp"
#include "semcortex/cli/parse.hpp"
#include "semcortex/pipeline/submit.hpp"

namespace semcortex::pipeline {
namespace {

constexpr std::string_view submit_arguments = "anderson2015|huth2012 CONFIG";

/// Those that [pipeline] may set too.
struct SharedOptions {
  Scope scope;
  io::Path site;

  void define(cli::Options& options) {
    options.execution("out", scope.out, "The folder for all the results. By default, results beside CONFIG.")
        .shown_as("DIR");
    options.execution("site", site,
                      "The cluster's settings. By default ~/.config/semcortex/site.ini, if it exists.");
    options.execution("subjects", scope.subjects,
                      "For huth2012: the names that take the place of {subject}.");
    options.execution("skip", scope.skip, "Leave out these steps, and those that read their results.");
    options.execution("shards", scope.shards, "Share the searchlight's shuffles among this many jobs.")
        .at_least(1)
        .at_most(1000);
  }
};

struct CommandLine {
  Request request;
  SharedOptions shared;
  Words paper_and_config;
  std::optional<Index> ranks;
  cli::Options options;

  CommandLine() {
    shared.define(options);
    options.execution("local", request.local, "Run the steps here, one after another, without Slurm.");
    options.execution("ranks", ranks, "Give every step this many ranks.").at_least(1);
    options.execution("dry-run", request.dry_run, "Print the plan, and change nothing.");
    options.execution("status", request.status,
                      "Print how far the last submission has got, and why it failed.");
    options.execution("wait", request.wait, "Return only when the jobs have ended.");
    options.execution("force", request.plan.force,
                      "Make again the results whose settings or inputs have changed.");
  }
};

void parse_words(cli::Options& options, const Words& words) { cli::parse(options, {"submit", {}}, words); }

/// The lines of one section, and those at the top, as options.
void parse_section(Config& config, const std::string& section, cli::Options& options) {
  const KeyValues settings = config.read(section, [&](const std::string& key) {
    return std::ranges::contains(options.all(), key, &cli::Option::name);
  });
  in_context(config.path().string(), [&] { parse_words(options, words_of(settings)); });
}

SharedOptions read_pipeline_section(Config& config) {
  SharedOptions shared;
  shared.scope.out = "results";
  cli::Options options;
  shared.define(options);
  parse_section(config, "pipeline", options);
  for (io::Path* path : {&shared.scope.out, &shared.site})
    if (!path->empty()) *path = config.path().parent_path() / *path;
  return shared;
}

Site read_site(const io::Path& path) {
  Site site;
  io::Path file;
  cli::Options options;
  options.execution("config", file, "");
  options.execution("account", site.account, "");
  options.execution("partition", site.partition, "");
  options.execution("modules", site.modules, "");
  options.execution("launcher", site.launcher, "");
  options.execution("sbatch", site.sbatch_options, "");
  options.execution("min-ranks", site.min_ranks, "").at_least(1);
  options.execution("max-ranks", site.max_ranks, "").at_least(1);
  options.execution("max-hours", site.max_hours, "").above(0).at_most(1e4);
  options.execution("notice-seconds", site.notice_seconds, "").at_least(1).at_most(65535);
  options.execution("max-requeues", site.max_requeues, "").at_least(0);
  cli::parse(options, {"site", {"site"}}, {"--config", path});
  site.modules = listed_in(site.modules);
  for (std::string& option : site.sbatch_options) {
    if (!option.starts_with("--") || option.find(' ') < option.find('='))
      throw InputError("{}: sbatch takes one long option a line, such as --qos=normal, not {}", path.string(),
                       option);
  }
  if (site.min_ranks > site.max_ranks) throw InputError("{}: min-ranks is above max-ranks", path.string());
  if (3600 * site.max_hours < static_cast<double>(site.notice_seconds + 120))
    throw InputError("{}: max-hours must leave two minutes to work before the notice", path.string());
  return site;
}

Site site_for(const CommandLine& line) {
  const char* const home = std::getenv("HOME");
  const io::Path usual = io::Path(home != nullptr ? home : "") / ".config/semcortex/site.ini";
  Site site;
  if (line.request.local) {
    site.max_ranks = usable_cores();
  } else if (!line.shared.site.empty() || std::filesystem::exists(usual)) {
    site = read_site(line.shared.site.empty() ? usual : line.shared.site);
  }
  if (line.ranks) site.min_ranks = site.max_ranks = *line.ranks;
  return site;
}

/// As the commands will record it.
io::Path resolved_path(const io::Path& path) {
  cli::Resolved resolved;
  cli::Value<io::Path>::resolve(path, resolved);
  return resolved.files.at(0);
}

}  // namespace

Request read_request(const Words& words) {
  CommandLine line;
  line.options.execution("pipeline", line.paper_and_config, "").positional();
  parse_words(line.options, words);
  if (line.paper_and_config.size() != 2)
    throw InputError("name a pipeline and its config file\nUsage: semcortex submit {} [options]",
                     submit_arguments);
  Config config(line.paper_and_config[1]);
  line.shared = read_pipeline_section(config);
  parse_words(line.options, words);  // Again, because the command line wins.

  Scope& scope = line.shared.scope;
  scope = {resolved_path(scope.out), listed_in(scope.subjects), listed_in(scope.skip), scope.shards,
           line.request.plan.force};
  Plan& plan = line.request.plan;
  plan.out = scope.out;
  if (line.request.status) return line.request;
  plan.config_folder = config.path().parent_path();
  plan.site = site_for(line);
  plan.steps = steps_of(line.paper_and_config[0], config, scope);
  return line.request;
}

job::Topic submit_topic() {
  const auto line = std::make_shared<CommandLine>();
  return {"submit",
          std::string(submit_arguments),
          "Run a whole paper, from raw inputs to a report, as Slurm jobs or on this machine.",
          {line, &line->options}};
}

}  // namespace semcortex::pipeline
