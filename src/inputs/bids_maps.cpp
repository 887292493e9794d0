#include <algorithm>
#include <array>
#include <utility>

#include "inputs/study_sources.hpp"

namespace semcortex::inputs {
namespace {

std::vector<io::Path> files_at(const io::Path& path) {
  if (!is_directory(path)) return {path};
  namespace fs = std::filesystem;
  std::vector<io::Path> files(
      fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied), {});
  std::ranges::sort(files);
  return files;
}

/// Maps may differ in subject, session, run and contrast, but not in task, space or the like.
class BidsMaps {
 public:
  explicit BidsMaps(std::string statistic) : statistic_(std::move(statistic)) {}

  void add(const io::Path& file, const PathMatch& match) {
    std::map<std::string, std::string> entities = io::bids_entities(file);
    const auto take = [&](const char* key) { return std::exchange(entities[key], ""); };
    if (io::extension_of(file) != ".nii" || file.filename().string().starts_with('.') ||
        take("stat") != statistic_)
      return;
    const std::string named = take("sub");
    const std::string session = take("ses");
    const std::string run = take("run");
    const StudyRow row{named.empty() ? match.subject : named, take("contrast"),
                       joined_run(session, run.empty() ? match.run : run), absolute(file)};
    // A map without a run sums up those with one.
    entities["run"] = run.empty() ? "" : "each";
    if (!row.condition.empty()) maps_.push_back({row, entities});
  }

  /// Maps without a subject are a group's, unless there are no others.
  [[nodiscard]] std::vector<StudyRow> rows() && {
    if (std::ranges::any_of(maps_, [](const Map& map) { return !map.row.subject.empty(); }))
      std::erase_if(maps_, [](const Map& map) { return map.row.subject.empty(); });
    std::map<std::array<std::string, 3>, io::Path> seen;
    std::vector<StudyRow> rows;
    for (const auto& [row, kind] : maps_) {
      const auto [entry, is_new] = seen.emplace(std::array{row.subject, row.run, row.condition}, row.file);
      if (!is_new || kind != maps_[0].kind)
        throw InputError(
            "{} and {} do not belong in one study\nChoose the maps with a pattern, as in "
            "'sub-*/*_task-words_run-*'.",
            (is_new ? maps_[0].row.file : entry->second).string(), row.file.string());
      rows.push_back(row);
      if (row.subject.empty()) rows.back().subject = unnamed_subject;
    }
    return rows;
  }

 private:
  struct Map {
    StudyRow row;
    std::map<std::string, std::string> kind;
  };
  std::string statistic_;
  std::vector<Map> maps_;
};

}  // namespace

void add_nilearn(const StudySources& sources, FoundStudy& study) {
  const std::string statistic = sources.t_maps ? "t" : "effect";
  BidsMaps maps(statistic);
  for (const PathMatch& match : match_paths(*sources.nilearn))
    for (const io::Path& file : files_at(match.path)) maps.add(file, match);
  study.rows = std::move(maps).rows();
  if (study.rows.empty())
    throw InputError("{}: has no file named like sub-01_contrast-bear_stat-{}_statmap.nii.gz",
                     sources.nilearn->string(), statistic);
}

}  // namespace semcortex::inputs
