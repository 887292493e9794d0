#include <algorithm>

#include "inputs/study_sources.hpp"
#include "semcortex/inputs/spelling.hpp"
#include "semcortex/io/nifti.hpp"
#include "semcortex/io/table.hpp"

namespace semcortex::inputs {
namespace {

/// About 128 MB, so that memory does not grow with the number of trials.
Index volumes_per_file(const brain::Grid& grid) { return divide_up(Index{1} << 25, grid.voxel_count()); }

io::Path converted_file(const std::string& stem, Index part) {
  return fmt::format("volumes/{}_{}.nii", stem, part + 1);
}

/// An estimate without a condition is converted, but not listed.
void add_conversion(const PathMatch& match, const std::function<io::StoredPatterns()>& open,
                    FoundStudy& study) {
  const io::StoredPatterns patterns = open();
  const std::string stem =
      match.run.empty() ? match.subject : fmt::format("{}_run-{}", match.subject, match.run);
  const Index per_file = volumes_per_file(patterns.grid);
  for (Index i = 0; i < patterns.count; ++i)
    if (const io::Estimate& estimate = patterns.estimates[i]; !estimate.condition.empty())
      study.rows.push_back({match.subject, estimate.condition, joined_run(match.run, estimate.run),
                            converted_file(stem, i / per_file), i % per_file});
  study.conversions.push_back({stem, open});
  if (!patterns.assumption.empty() && !std::ranges::contains(study.warnings, patterns.assumption))
    study.warnings.push_back(patterns.assumption);
  study.converted_files.push_back(match.path);
  const Index volume_bytes = Index{sizeof(float)} * patterns.grid.voxel_count();
  study.converted_bytes += patterns.count * volume_bytes;
  study.memory_bytes = std::max(study.memory_bytes, 3 * std::min(per_file, patterns.count) * volume_bytes);
}

std::vector<io::Estimate> read_trials(const io::Path& path) {
  const io::Table table(path, {"condition"});
  std::vector<io::Estimate> trials;
  for (Index row = 0; row < table.rows(); ++row)
    trials.push_back({table.filled(row, "condition") ? table.text(row, "condition") : "",
                      table.has("run") ? table.text(row, "run") : ""});
  std::vector<std::string> names;
  for (const io::Estimate& trial : trials) names.push_back(trial.condition);
  in_context(path.string(), [&] { check_spelt_alike(names, "conditions"); });
  return trials;
}

}  // namespace

std::string joined_run(const std::string& outer, const std::string& inner) {
  return outer.empty() || inner.empty() ? outer + inner : outer + "-" + inner;
}

void add_glmsingle(const StudySources& sources, const PathMatch& match, FoundStudy& study) {
  const io::Path trials = path_for_match(sources.trials.value(), match);
  const io::Path image = path_for_match(sources.grid.value(), match);
  study.converted_files.insert(study.converted_files.end(), {trials, image});
  const auto open = [file = match.path, trials, image] {
    io::StoredPatterns patterns = io::open_glmsingle(file, image);
    patterns.estimates = read_trials(trials);
    if (std::ssize(patterns.estimates) != patterns.count)
      throw InputError(
          "{} has {} rows, but {} has {} trials\nList every trial, in the order shown; n/a leaves one out.",
          trials.string(), patterns.estimates.size(), file.string(), patterns.count);
    return patterns;
  };
  add_conversion(match, open, study);
}

void add_cosmo(const io::MatrixSource& pattern, const PathMatch& match, FoundStudy& study) {
  add_conversion(
      match,
      [source = io::MatrixSource{match.path, pattern.name, {}}] { return io::open_cosmo_dataset(source); },
      study);
}

void Conversion::write(const std::function<io::Path(const io::Path&)>& place) const {
  const io::StoredPatterns patterns = open();
  const Index per_file = volumes_per_file(patterns.grid);
  for (Index part = 0; part < divide_up(patterns.count, per_file); ++part)
    io::write_nifti(place(converted_file(stem, part)), patterns.grid,
                    values_of(patterns.volumes(block_at(part, per_file, patterns.count))));
  if (patterns.mask)
    io::write_nifti(place("masks/" + stem + ".nii.gz"), patterns.grid,
                    brain::volume_of(*patterns.mask, std::vector<double>(patterns.mask->size(), 1)));
}

}  // namespace semcortex::inputs
