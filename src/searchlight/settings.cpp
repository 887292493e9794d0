#include "semcortex/searchlight/settings.hpp"

#include <set>

namespace semcortex::searchlight {
namespace {

void define_data(Settings& settings, cli::Options& options) {
  options
      .analysis(
          "study", settings.study,
          "A table with a row for each volume: subject, condition, file, and optionally run and volume.")
      .required();
  options.analysis(
      "mask", settings.mask,
      "The voxels to search; optional on a surface. {subject} stands for each subject's name, and "
      "those masks are intersected.");
  options.analysis(
      "surface", settings.surface,
      "The mesh of a study of GIFTI files. {hemi} here and in other paths stands for each hemisphere.");
  options.analysis("hemispheres", settings.hemispheres, "What {hemi} stands for.");
  settings.models.define(options);
  options
      .analysis("radius-mm", settings.radius_mm,
                "Radius of a sphere, or of a disc along the surface; boundary included.")
      .above(0)
      .at_most(100);
  settings.rdms.define(options);
  options.analysis("zscore-volumes", settings.zscore_volumes,
                   "Z-score each volume over the mask before runs are averaged.");
  options.analysis("classes", settings.classes,
                   "A table (condition, class), for --level class or --shuffle-within-classes.");
  options.analysis("level", settings.level, "Compare the conditions themselves, or their classes' means.");
  options.analysis("between-runs", settings.between_runs,
                   "Leave out the pairs of conditions that share a run.");
}

void define_tests(Settings& settings, cli::Options& options) {
  options.analysis(
      "inference", settings.criteria.inference,
      "Shuffle labels, which speaks of these subjects, or flip subjects' signs, which speaks of others too.");
  options.analysis("partial", settings.partial, "Also map each model with the others held constant.");
  options.analysis("differences", settings.differences,
                   "Also map the difference between each two models. Needs --inference subjects.");
  options.analysis("two-sided", settings.two_sided,
                   "Test for negative correlations too. Needs --inference subjects.");
  options
      .analysis(
          "shuffles", settings.shuffles,
          "Label shuffles or sign flips; all of them, where there are no more. Raise it to extend a result.")
      .at_least(1)
      .at_most(1e8)
      .extendable();
  options.analysis("independent-shuffles", settings.independent_shuffles,
                   "Draw each shuffle on its own, not in families of four. Slower.");
  options.analysis("shuffle-within-classes", settings.within_classes,
                   "Move items only within their class, to test for structure beyond the classes.");
  options.analysis("shuffle-within-runs", settings.within_runs,
                   "Swap only conditions that were measured in the same runs.");
  options.analysis("shard", settings.shard,
                   "Take share I of N of the shuffles, counted from 0, for merge to join.");
  options
      .analysis("skip-shuffles", settings.skipped_shuffles,
                "With --shard: share out only the shuffles after these, which a finished result holds.")
      .at_least(0);
}

void define_criteria(Criteria& criteria, cli::Options& options) {
  options.analysis("correction", criteria.corrections,
                   "The corrections whose clusters are listed; the first also decides the overlap. q and "
                   "p_fwe are always mapped.");
  options
      .analysis("cluster-threshold", criteria.cluster_p,
                "The uncorrected p that forms clusters, for --correction cluster.")
      .at_least(1e-12)
      .at_most(0.5);
  options.analysis("connectivity", criteria.connectivity,
                   "What voxels of a cluster share: 6, 18 or 26 neighbours.");
  options.analysis("p-values", criteria.p_values,
                   "Count the shuffles, or take the normal tail of z as the paper did, which is too small.");
  options.analysis("fdr", criteria.fdr, "The false discovery rate that the summary reports.")
      .above(0)
      .at_most(1);
  options.analysis("alpha", criteria.alpha, "The family-wise error rate that the summary reports.")
      .above(0)
      .at_most(1);
}

void define_extras(Settings& settings, cli::Options& options) {
  options.analysis("atlas", settings.atlas, "An image of labels, to list each cluster's regions.");
  options.analysis("atlas-labels", settings.atlas_labels, "The table that names the atlas's labels.");
  options.analysis("expected", settings.expected,
                   "A mask of where the named model should fit. The summary says how much of it was found.");
  options.analysis("noise-ceiling", settings.noise_ceiling,
                   "Map the bounds on the best mean fit that a model could reach.");
  options.analysis("save-rdms", settings.save_rdms, "Keep each sphere's group RDM in result.h5.");
}

void refuse_if(bool wrong, const char* message) {
  if (wrong) throw InputError("{}", message);
}

}  // namespace

rsa::MapMethod Criteria::applied_to(rsa::MapMethod method, bool on_surface) const {
  method.p_values = p_values;
  if (uses(Correction::cluster)) method.cluster_p = cluster_p;
  if (uses(Correction::tfce)) method.tfce_power = on_surface ? 1 : 0.5;
  return method;
}

void Criteria::store(job::Json& summary) const {
  summary["inference"] = cli::name_of(inference);
  summary["correction"] = cli::name_of(corrections.front());
  for (const Correction correction : corrections) summary["corrections"].push_back(cli::name_of(correction));
  summary["cluster_threshold"] = cluster_p;
  summary["connectivity"] = cli::name_of(connectivity);
  summary["p_values"] = cli::name_of(p_values);
  summary["fdr"] = fdr;
  summary["alpha"] = alpha;
}

Criteria Criteria::stored_in(const job::Json& summary) {
  const auto read = []<class Enum>(const job::Json& name, Enum& into) {
    into = cli::Value<Enum>::parse(name.get<std::string>(), {});
  };
  Criteria criteria{.corrections = {},
                    .cluster_p = summary.at("cluster_threshold").get<double>(),
                    .fdr = summary.at("fdr").get<double>(),
                    .alpha = summary.at("alpha").get<double>()};
  read(summary.at("inference"), criteria.inference);
  read(summary.at("connectivity"), criteria.connectivity);
  read(summary.at("p_values"), criteria.p_values);
  for (const job::Json& name : summary.at("corrections")) read(name, criteria.corrections.emplace_back());
  return criteria;
}

void Settings::define(cli::Options& options) {
  define_data(*this, options);
  define_tests(*this, options);
  define_criteria(criteria, options);
  define_extras(*this, options);
  options.preset("anderson2015", {{"zscore-volumes", "true"},
                                  {"shuffles", "500"},
                                  {"independent-shuffles", "true"},
                                  {"p-values", "normal"},
                                  {"correction", "fdr"},
                                  {"fdr", "0.1"}});
}

void Settings::check() const {
  rdms.check(partial);
  const bool by_labels = criteria.inference == rsa::Inference::labels;
  refuse_if(!mask && !surface, "--mask is required\nOr give --surface, for a study of GIFTI files.");
  refuse_if(by_labels && differences,
            "--differences needs --inference subjects\nShuffled labels stand for no fit at all, not for two "
            "equal fits.");
  refuse_if(by_labels && two_sided, "--two-sided needs --inference subjects");
  refuse_if(!by_labels && (within_classes || within_runs),
            "--inference subjects shuffles no labels, so it cannot keep them within classes or runs\n"
            "Use --partial with a model of the classes, or --between-runs.");
  refuse_if(within_classes && !classes, "--shuffle-within-classes needs --classes");
  refuse_if(level == Level::of_class && !classes, "--level class needs --classes");
  refuse_if(level == Level::of_class && within_classes, "--shuffle-within-classes needs --level item");
  refuse_if(atlas.has_value() != atlas_labels.has_value(), "--atlas and --atlas-labels need each other");
  refuse_if(skipped_shuffles > 0 && !shard,
            "--skip-shuffles needs --shard\nTo extend a result in one job, raise --shuffles on its folder.");
  refuse_if(criteria.corrections.empty() ||
                std::set(criteria.corrections.begin(), criteria.corrections.end()).size() <
                    criteria.corrections.size(),
            "--correction must name each correction once");
}

}  // namespace semcortex::searchlight

namespace semcortex::cli {

searchlight::Shard Value<searchlight::Shard>::parse(std::string_view word, const io::Path& /*folder*/) {
  const auto parts = split(word, '/');
  const Index index = parts.size() == 2 ? to_integer(trimmed(parts[0])).value_or(-1) : -1;
  const Index count = parts.size() == 2 ? to_integer(trimmed(parts[1])).value_or(0) : 0;
  if (index < 0 || index >= count)
    throw InputError(
        "\"{}\" is not a share such as 0/8\nShares are counted from 0, so the last of eight is 7/8.", word);
  return {index, count};
}

}  // namespace semcortex::cli
