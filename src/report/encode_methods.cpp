#include "report/encoding_sections.hpp"

namespace semcortex::report {
namespace {

double length_in(const Source& source, const std::string& dataset) {
  return source.hdf5.has(dataset) ? static_cast<double>(source.hdf5.shape(dataset).at(0)) : 0;
}

std::string cleaning_sentence(const Source& source) {
  std::string text = "Within each run, ";
  if (source.number("detrend-seconds") > 0)
    text += fmt::format("a {:g} s running median was subtracted, ", source.number("detrend-seconds"));
  // An older result does not record whether its runs table named confounds.
  if (source.summary.value("confounds_removed", source.is_set("runs-table")))
    text += fmt::format("any confounds that the runs table names ({}) were regressed out, ",
                        listed(source.words("confound-columns")));
  return text + (text.size() > 17 ? "and " : "") + "each voxel's response was z-scored.";
}

std::string design_sentences(const Source& source) {
  const std::vector<std::string> space_of_feature = source.hdf5.read_strings("feature_spaces");
  std::vector<std::string> spaces;
  for (const std::string& space : source.hdf5.read_strings("spaces"))
    if (const Index count = std::ranges::count(space_of_feature, space); count > 0)
      spaces.push_back(fmt::format("{} ({})", space, counted(static_cast<double>(count), "feature")));
  std::vector<std::string> delays;
  for (const Index delay : source.hdf5.read<Index>("delays")) delays.push_back(std::to_string(delay));
  const std::optional<double> tr = source.hdf5.number_attribute("delays", "tr_seconds");
  std::string text = fmt::format("The regressors were {}, delayed by {} samples{} {} and centred.",
                                 listed(spaces), listed(delays), tr ? fmt::format(" of {:g} s", *tr) : "",
                                 source.flag("delays-cross-runs") ? "across runs" : "within runs");
  // Results without the option are older than this step, and than the nuisance's scaling.
  if (source.is_set("nuisance-as-given"))
    text +=
        " Any that was never zero, with a mean over two standard deviations from zero, was also centred "
        "before the delays.";
  if (source.is_set("nuisance"))
    text += fmt::format(" The nuisance features ({}) were {}fitted too, but left out of the predictions.",
                        listed(source.words("nuisance")),
                        source.word("nuisance-as-given") == "false" ? "centred, rescaled and " : "");
  return text;
}

std::string penalty_sentences(const Source& source) {
  const std::vector<double> grid =
      source.hdf5.has("penalties") ? source.hdf5.read<double>("penalties") : std::vector<double>();
  const bool banded = source.hdf5.has("space_penalty");
  const std::string folds =
      fmt::format("{:g}-fold cross-validation over {}", length_in(source, "fold_onsets"),
                  source.is_set("folds") || source.size("runs") == 1 ? "contiguous stretches" : "the runs");
  if (grid.size() == 1 && !banded)
    return fmt::format("The penalty was {:g}, and r was found by {}.", grid[0], folds);
  std::string text = fmt::format(
      "{} was chosen from {}, for the {} in {}.",
      source.word("penalty-per") == "all" ? "One penalty for all voxels" : "Each voxel's penalty",
      grid.empty() ? "a logarithmic grid scaled to the design's eigenvalues"
                   : fmt::format("{} from {:.3g} to {:.3g}",
                                 counted(static_cast<double>(grid.size()), "logarithmically spaced value"),
                                 grid.front(), grid.back()),
      source.word("score") == "r" ? "highest mean correlation" : "least mean squared error", folds);
  if (banded) text += " The ratios between the feature spaces' penalties were chosen with it (banded ridge).";
  if (source.flag("nested"))
    text += " Nested cross-validation gave an estimate of r that is free of this choice.";
  return text;
}

std::string test_sentences(const Source& source) {
  if (!source.hdf5.has("r")) return "There were no test data.";
  const double repeats = source.summary.value("test_repeats", 1);
  std::string text = fmt::format(
      "Predictions were correlated with {}{}. One-sided p-values came from {} of each voxel's autoregressive "
      "innovations, and were adjusted for the false discovery rate (q; Benjamini-Hochberg).",
      size_text(source, "test samples", "held-out sample"),
      repeats > 1 ? fmt::format(", averaged over {:g} repeats", repeats) : "",
      counted(source.number("shuffles"), "block permutation"));
  if (repeats > 1)
    text +=
        " Corrected r is r divided by the noise ceiling that the repeats give, where that was above zero at "
        "p < .05.";
  return text;
}

}  // namespace

std::string encode_methods(const Source& source) {
  return fmt::format(
      "A ridge regression was fitted to each of {} (after Huth et al. 2012), on {} in {}. {} {} {} {}",
      counted(source.summary.at("fitted_voxels"), "voxel"), size_text(source, "samples", "sample"),
      size_text(source, "runs", "run"), cleaning_sentence(source), design_sentences(source),
      penalty_sentences(source), test_sentences(source));
}

}  // namespace semcortex::report
