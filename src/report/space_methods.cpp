#include "report/encoding_sections.hpp"

namespace semcortex::report {
namespace {

std::string pooling_sentences(const Source& source) {
  std::string text = fmt::format(
      "The encoding weights of {} were averaged over the delays, in {} of {}{}.",
      size_text(source, "features", "feature"), size_text(source, "pooled voxels", "voxel"),
      size_text(source, "subjects", "subject"),
      source.number("voxel-p") < 1
          ? fmt::format(" that were predicted at p < {:g} in held-out data", source.number("voxel-p"))
          : "");
  if (source.summary.value("refitted", false))
    text += fmt::format(" To put them on one scale, they were fitted again at the median penalty, {:.3g}.",
                        number_in(source.summary.at("penalty")));
  return text + (source.size("subjects") > 1
                     ? " Principal components were found for each subject, for the others without that "
                       "subject (group components), and for all together (after Huth et al. 2012)."
                     : " Their principal components were found (after Huth et al. 2012).");
}

std::string verdict_sentences(const Source& source) {
  const double resamples = source.number("resamples");
  std::string text = fmt::format(
      "The variance that each of the first {} explains was measured in voxels that did not make it, with 99% "
      "intervals from {} of the voxels. "
      "A component was significant if it, and all before it, explained more than its Gale-Shapley partner "
      "among the principal components of the stimuli ({})",
      counted(source.summary.at("tested_components"), "component"), counted(resamples, "bootstrap resample"),
      resamples >= 999 ? "p ≤ .001" : "in every resample");
  if (!source.flag("paper-verdict"))
    text += fmt::format(
        " and more than in weights fitted to {} of the responses (p ≤ .01, or .005 for a subject's own "
        "components)",
        counted(source.number("shifts"), "circular shift"));
  return text + (source.size("subjects") > 1
                     ? ". Group components were counted if significant in more than half of the subjects."
                     : ".");
}

std::string interpretation_sentences(const Source& source) {
  std::string text =
      source.summary.value("ancestors_added", false)
          ? "A category's coordinate on a component is its coefficient plus those of its WordNet ancestors."
          : "A feature's coordinate on a component is its coefficient.";
  if (!source.hdf5.has("hypotheses/names")) return text;
  return text +
         fmt::format(
             " The coordinates were compared with {} by their squared correlation, with standard errors from "
             "{} of the pooled voxels.",
             counted(static_cast<double>(source.hdf5.shape("hypotheses/names")[0]), "hypothesised dimension"),
             counted(source.number("hypothesis-resamples"), "bootstrap resample"));
}

}  // namespace

std::string semantic_space_methods(const Source& source) {
  return fmt::format("{} {} {}", pooling_sentences(source), verdict_sentences(source),
                     interpretation_sentences(source));
}

}  // namespace semcortex::report
