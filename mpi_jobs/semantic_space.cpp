#include "semcortex/job/command.hpp"
#include "semcortex/mapping/space.hpp"

namespace semcortex::semantic_space_job {
namespace {

class SemanticSpace final : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("encoding", settings_.encodings, "Results of encode, one for each subject.")
        .required()
        .shown_as("DIR ...");
    options.analysis("voxel-p", settings_.voxel_p, "Use the voxels predicted below this p; 1 takes all.")
        .above(0)
        .at_most(1);
    options.analysis("keep-penalties", settings_.keep_penalties,
                     "Pool the weights as they are, even if their penalties differ.");
    options.analysis("components", settings_.components, "How many components to test.")
        .at_least(1)
        .at_most(200);
    options.analysis("dimensions", settings_.dimensions, "How many components to map and to interpret.")
        .at_least(1)
        .at_most(32);
    options.analysis("resamples", settings_.resamples, "Bootstrap resamples of each subject's voxels.")
        .at_least(99)
        .at_most(1e5);
    options
        .analysis("shifts", settings_.shifts, "Circular shifts of the responses, for the test against noise.")
        .at_least(199)
        .at_most(1e4);
    options.analysis("paper-verdict", settings_.paper_verdict,
                     "Judge components against the stimulus components alone, which noise can pass.");
    options.analysis("hypotheses", settings_.hypotheses,
                     "Further dimensions: a table of dimension, category and value.");
    options
        .analysis("hypothesis-resamples", settings_.hypothesis_resamples,
                  "Resamples of the pooled voxels, for the hypotheses' errors.")
        .at_least(2)
        .at_most(1e4);
    options.analysis("wordnet", settings_.wordnet, "WordNet's database, if not the system's.")
        .shown_as("DIR");
    options.analysis("mapper", settings_.mappers,
                     "Shortclips mappers files, one for each encoding, for its regions and flat map.");
    settings_.chart.define_surfaces(options);
    options.analysis(
        "mask", settings_.chart.places.mask,
        "For the report: a NIfTI mask whose voxels, first index fastest, are the columns of the responses.");
    options.analysis("region-mask", settings_.region_masks,
                     "A region to report; {subject} stands for an encoding's folder name.");
    options.analysis("voxel", settings_.voxels, "A voxel, from 0, whose category responses are reported.")
        .shown_as("SUBJECT=N ...");
    options
        .analysis("baseline", settings_.baselines,
                  "Other models of the same responses to compare with, such as those without ancestors.")
        .shown_as("DIR ...");
    options.preset("huth2012", {{"paper-verdict", "true"}});
  }

  void run(job::Job& job) override { mapping::find_semantic_space(settings_, job); }

 private:
  mapping::SpaceSettings settings_;
};

const job::Registration<SemanticSpace> registration(
    "semantic-space", "Find and test the principal components of encoding weights.");

}  // namespace
}  // namespace semcortex::semantic_space_job
