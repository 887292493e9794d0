// The options of `semcortex rsa`.
#include "rsa_settings.hpp"

#include <set>

#include "semcortex/job/command.hpp"

namespace semcortex::rsa_command {

void Settings::define(cli::Options& options) {
  brains.define(options);
  models.define(options);
  options
      .analysis("stable-voxels", stable_voxels,
                "Use this many of each region's most stable voxels; several counts are analysed in turn.")
      .at_least(2);
  options.analysis("classes", classes, "A table (condition, class). Adds the class level.");
  rdms.define(options);
  options
      .analysis("shuffles", shuffles, "Label shuffles and sign flips; all of them, where there are no more.")
      .at_least(1)
      .at_most(1e8);
  options.analysis("shuffle-within-classes", within_classes,
                   "Move items only within their class, to test for structure beyond the classes.");
  options.analysis("shuffle-unequal-classes", unequal_classes,
                   "At class level, also exchange classes of very different sizes, which is too liberal.");
  options
      .analysis("bootstraps", bootstraps,
                "Resamplings of subjects and conditions, for intervals and model comparison.")
      .at_least(0)
      .at_most(1e6);
  options.analysis("difference-test", difference_test,
                   "The test that decides between two models. t2 is the paper's, and too liberal.");
  options.analysis("partial", partial, "Also test each model with the others held constant.");
  options.analysis("residuals", residuals,
                   "Also test each model on what each other model leaves of the brain.");
  options.analysis("word-length", word_length,
                   "Add the control model word_length, from the conditions' labels.");
  options.analysis("hypotheses", hypotheses, "A table (region, prediction) such as LVTC, image > text.");
  options.analysis("alpha", alpha, "The significance level and false discovery rate.").above(0).at_most(1);
  const auto shipped = [](const char* name) {
    return job::shipped_file(io::Path("anderson2015") / name).string();
  };
  options.preset("anderson2015", {{"regions", shipped("regions.tsv")},
                                  {"classes", shipped("classes.tsv")},
                                  {"hypotheses", shipped("hypotheses.tsv")},
                                  {"stable-voxels", "50,100,200,400"},
                                  {"zscore-volumes", "true"},
                                  {"difference-test", "t2"},
                                  {"shuffle-unequal-classes", "true"},
                                  {"residuals", "true"},
                                  {"word-length", "true"}});
}

void Settings::settle(const job::Job& job) {
  if (!brains.regions.atlas && !job.given("regions")) brains.regions.table.reset();
  if (brains.matrices.any()) {
    for (const char* option :
         {"stable-voxels", "distance", "noise", "zscore-volumes", "zscore-voxels", "keep-constant-voxels"})
      if (job.given(option))
        throw InputError("--{} needs patterns, and --brain-rdm gives finished matrices", option);
    stable_voxels.clear();
  }
  rdms.check(partial);
  if (within_classes && !classes) throw InputError("--shuffle-within-classes needs --classes");
}

rsa::RegionMethod Settings::region_method() const {
  rsa::RegionMethod method{rdms.distance, rdms.chosen_noise()};
  const std::set<Index> counts(stable_voxels.begin(), stable_voxels.end());
  if (!counts.empty()) method.voxel_counts.assign(counts.begin(), counts.end());
  return method;
}

}  // namespace semcortex::rsa_command
