#include "semcortex/job/command.hpp"
#include "semcortex/report/anatomy.hpp"
#include "semcortex/searchlight/conclusions.hpp"
#include "semcortex/searchlight/search.hpp"

namespace semcortex::searchlight_command {
namespace {

class SearchlightCommand : public job::Command {
 public:
  void define(cli::Options& options) override {
    settings_.define(options);
    options.analysis("anatomy", anatomy_,
                     "An image in the mask's space, for the report to draw the maps over.");
  }

  void run(job::Job& job) override {
    settings_.check();
    const searchlight::Sources sources(job, settings_);
    check_anatomy(job);
    searchlight::Plan plan(settings_, sources);
    if (!job.begin(plan.announce(job))) return;
    searchlight::Search search(job, settings_, sources, plan);
    search.skip_earlier_shuffles();
    search.load_patterns();
    search.observe_spheres();
    search.run_shuffles();
    job.publish([&](job::Result& result) {
      search.record(result);
      if (anatomy_) report::store_anatomy(result.hdf5(), report::read_anatomy(*anatomy_));
      if (!settings_.shard) searchlight::conclude(result);
    });
  }

 private:
  void check_anatomy(job::Job& job) const {
    if (!anatomy_) return;
    if (settings_.surface)
      throw InputError("--anatomy is drawn under slices, and a search on --surface has none");
    job.survey(1, [&](Index) {
      report::read_anatomy(*anatomy_);
      return std::string();
    });
  }

  searchlight::Settings settings_;
  std::optional<io::Path> anatomy_;
};

const job::Registration<SearchlightCommand> registration("searchlight",
                                                         "Map where local patterns follow each model.");

}  // namespace
}  // namespace semcortex::searchlight_command
