#include "semcortex/inputs/found_study.hpp"

#include <algorithm>

#include "inputs/labels.hpp"
#include "inputs/study_sources.hpp"

namespace semcortex::inputs {
namespace {

/// Refuses two matches for one run of one subject, which would be averaged.
std::vector<PathMatch> subjects_and_runs(const io::Path& pattern) {
  std::vector<PathMatch> matches = match_paths(pattern);
  std::map<std::pair<std::string, std::string>, io::Path> seen;
  for (PathMatch& match : matches) {
    if (match.subject.empty()) match.subject = unnamed_subject;
    if (const auto [entry, is_new] = seen.emplace(std::pair(match.subject, match.run), match.path); !is_new)
      throw InputError(
          "{} and {} would be one run of one subject\nMark the parts that differ with {{subject}} or "
          "{{run}}.",
          entry->second.string(), match.path.string());
  }
  return matches;
}

/// A pattern such as glm/{subject} also fits logs and group analyses.
std::vector<PathMatch> folders_holding(const io::Path& pattern, const std::vector<std::string>& signs,
                                       FoundStudy& study) {
  std::vector<PathMatch> folders;
  std::vector<std::string> others;
  for (PathMatch& match : subjects_and_runs(pattern)) {
    if (match.path.filename() == signs[0]) match.path.remove_filename();
    if (std::ranges::any_of(signs, [&](const std::string& sign) { return exists(match.path / sign); }))
      folders.push_back(match);
    else if (is_directory(match.path))
      others.push_back(match.path.string());
  }
  if (folders.empty()) throw InputError("{}: is not a folder with {}", pattern.string(), signs[0]);
  if (!others.empty())
    study.warnings.push_back(fmt::format("left out for having no {}: {}", signs[0], some_of(others)));
  return folders;
}

void add_listed(const io::ListedEstimates& listed, const PathMatch& match, FoundStudy& study) {
  if (listed.estimates.empty())
    throw InputError("{}: has no estimate of a condition\nit has: {}", match.path.string(),
                     some_of(listed.left_out));
  for (const io::Estimate& estimate : listed.estimates)
    study.rows.push_back(
        {match.subject, estimate.condition, joined_run(match.run, estimate.run), absolute(estimate.file)});
  study.left_out.insert(listed.left_out.begin(), listed.left_out.end());
}

void add_spm(const io::Path& pattern, FoundStudy& study) {
  for (const PathMatch& match :
       folders_holding(pattern, {"SPM.mat", "beta_0001.nii", "beta_0001.nii.gz", "beta_0001.img"}, study))
    add_listed(io::list_spm_betas(match.path), match, study);
}

// FEAT aligns each run to itself alone, so runs may differ in position while their headers agree.
void add_fsl(const StudySources& sources, FoundStudy& study) {
  const std::vector<PathMatch> folders = folders_holding(*sources.fsl, {"design.con"}, study);
  const std::string stem =
      fmt::format("{}stats/{}", sources.native ? "" : "reg_standard/", sources.t_maps ? "tstat" : "cope");
  for (const PathMatch& match : folders) {
    if (!sources.native && !exists(match.path / "reg_standard/stats"))
      throw InputError(
          "{}: has no reg_standard/stats\nRun FSL's featregapply on it. Or, if a subject's runs were aligned "
          "before FEAT, give --native.",
          match.path.string());
    add_listed(io::list_feat_contrasts(match.path, stem), match, study);
  }
}

void check_sources(const StudySources& sources) {
  const std::array given{sources.spm.has_value(), sources.fsl.has_value(), sources.nilearn.has_value(),
                         sources.glmsingle.has_value(), sources.cosmo.has_value()};
  if (std::ranges::count(given, true) != 1)
    throw InputError("give one of --spm, --fsl, --nilearn, --glmsingle and --cosmo");
  if (sources.glmsingle.has_value() != sources.trials.has_value() ||
      sources.trials.has_value() != sources.grid.has_value())
    throw InputError(
        "--glmsingle, --trials and --grid are needed together\nGLMsingle saves neither the conditions' names "
        "nor an affine.");
  if (sources.t_maps && !sources.nilearn && !(sources.fsl && sources.native))
    throw InputError("--t-maps goes with --nilearn, or with --fsl and --native");
  if (sources.native && !sources.fsl) throw InputError("--native goes with --fsl");
}

void note_gaps(FoundStudy& study) {
  std::map<std::string, std::vector<std::string>> conditions_of;
  for (const StudyRow& row : study.rows) conditions_of[row.subject].push_back(row.condition);
  const std::vector<std::string> all = study.distinct(&StudyRow::condition);
  for (const auto& [subject, own] : conditions_of)
    if (const std::vector<std::string> missing = lacking_from(own, all); !missing.empty())
      study.warnings.push_back(fmt::format("subject {} lacks {}, so an analysis will need --conditions",
                                           subject, some_of(missing)));
}

}  // namespace

void StudySources::define(cli::Options& options) {
  options.analysis("spm", spm, "SPM's first-level folders, such as 'glm/{subject}'.").shown_as("PATTERN");
  options.analysis("fsl", fsl, "FSL's first-level folders, such as '{subject}/run{run}.feat'.")
      .shown_as("PATTERN");
  options
      .analysis("nilearn", nilearn,
                "A folder of maps named as by nilearn's save_glm_to_bids, or some of the maps.")
      .shown_as("PATTERN");
  options.analysis("glmsingle", glmsingle, "GLMsingle's .hdf5 or .mat files of single-trial betas.")
      .shown_as("PATTERN");
  options.analysis("cosmo", cosmo, "CoSMoMVPA's datasets, such as '{subject}.mat' or '{subject}.mat:ds'.")
      .shown_as("PATTERN");
  options
      .analysis("trials", trials,
                "For --glmsingle: a table with a row for each trial: condition, and optionally run.")
      .shown_as("PATTERN");
  options
      .analysis("grid", grid,
                "For --glmsingle: an image on the grid of the data, or the mask that chose their voxels.")
      .shown_as("PATTERN");
  options.analysis("t-maps", t_maps, "List t maps instead of effect sizes.");
  options.analysis("native", native, "For --fsl: take each run in its own space, not from reg_standard.");
}

std::vector<std::string> FoundStudy::distinct(std::string StudyRow::* column) const {
  std::vector<std::string> texts;
  for (const StudyRow& row : rows) texts.push_back(row.*column);
  return in_natural_order(std::move(texts));
}

FoundStudy find_study(const StudySources& sources) {
  check_sources(sources);
  FoundStudy study;
  if (sources.spm) add_spm(*sources.spm, study);
  if (sources.fsl) add_fsl(sources, study);
  if (sources.nilearn) add_nilearn(sources, study);
  if (sources.glmsingle)
    for (const PathMatch& match : subjects_and_runs(*sources.glmsingle)) add_glmsingle(sources, match, study);
  if (sources.cosmo)
    for (const PathMatch& match : subjects_and_runs(sources.cosmo->file))
      add_cosmo(*sources.cosmo, match, study);
  if (study.rows.empty()) throw InputError("no trial has a condition");
  note_gaps(study);
  return study;
}

}  // namespace semcortex::inputs
