#include "semcortex/inputs/study.hpp"

#include <algorithm>
#include <set>

#include "inputs/answers.hpp"
#include "inputs/labels.hpp"
#include "inputs/marks.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/inputs/spelling.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/volumes.hpp"

namespace semcortex::inputs {
namespace {

struct ListedFile {
  io::Path path;
  brain::Grid grid;
  Index volumes = 0;
};

/// By the file's name as the table has it.
using ListedFiles = std::map<std::string, ListedFile>;

ListedFiles survey_files(const io::Table& table, const Survey& survey, const std::string& hemisphere,
                         std::vector<io::Path>& files) {
  ListedFiles listed;
  std::vector<Index> first_rows;
  const auto path_at = [&](Index row) -> io::Path {
    return hemisphere.empty() ? table.file(row, "file")
                              : io::Path(replaced(table.file(row, "file"), "{hemi}", hemisphere));
  };
  for (Index row = 0; row < table.rows(); ++row)
    if (listed.try_emplace(table.text(row, "file")).second) first_rows.push_back(row);
  const std::vector<std::string> answers = survey(std::ssize(first_rows), [&](Index image) {
    const Index row = first_rows[image];
    const io::NiftiHeader header =
        in_context(table.place(row), [&] { return io::read_volume_header(path_at(row)); });
    std::string answer;
    append_grid(answer, header.grid);
    append_files(answer, header.files);
    return answer + std::to_string(header.volumes);
  });
  for (std::size_t image = 0; image < answers.size(); ++image) {
    ListedFile& entry = listed.at(table.text(first_rows[image], "file"));
    std::string_view answer = answers[image];
    entry.path = path_at(first_rows[image]);
    entry.grid = take_grid(answer);
    take_files(answer, files);
    entry.volumes = to_integer(answer).value();
  }
  return listed;
}

Index volume_index(const io::Table& table, Index row, Index volumes) {
  const bool given = table.filled(row, "volume");
  const Index index = given ? table.integer(row, "volume") : 0;
  if (!given && volumes > 1)
    throw InputError("{}: {} has {} volumes\nSay which in a column named volume, counting from 0.",
                     table.place(row), table.text(row, "file"), volumes);
  if (index < 0 || index >= volumes)
    throw InputError("{}: there is no volume {}: {} has {}, counted from 0", table.place(row), index,
                     table.text(row, "file"), volumes);
  return index;
}

Subject read_subject(const io::Table& table, const std::string& name, const std::vector<Index>& rows,
                     const ListedFiles& listed) {
  const auto run_of = [&](Index row) { return table.has("run") ? table.text(row, "run") : std::string(); };
  Subject subject{name, {}, {}, {}};
  std::ranges::transform(rows, std::back_inserter(subject.runs), run_of);
  subject.runs = in_natural_order(subject.runs);
  std::map<std::pair<std::string, Index>, Volume> volumes;
  for (const Index row : rows) {
    const ListedFile& entry = listed.at(table.text(row, "file"));
    const io::Path& file = entry.path;
    subject.grids.try_emplace(file, entry.grid);
    const Volume volume{file, volume_index(table, row, entry.volumes), table.text(row, "condition"),
                        std::ranges::find(subject.runs, run_of(row)) - subject.runs.begin()};
    if (!volumes.emplace(std::pair(file.string(), volume.index), volume).second)
      throw InputError("{}: volume {} of {} is listed twice for subject {}", table.place(row), volume.index,
                       table.text(row, "file"), name);
  }
  for (auto& entry : volumes) subject.volumes.push_back(std::move(entry.second));
  return subject;
}

/// "Bear" for "bear" in one run would otherwise be left out, as a condition that was not chosen.
void check_none_misspelt(const Subject& subject, const std::set<std::string>& chosen) {
  std::map<std::string, Index> counts;
  for (const Volume& volume : subject.volumes) ++counts[volume.condition];
  std::map<std::string, std::string> others;
  Index most = 0;
  for (const auto& [condition, count] : counts) {
    if (chosen.contains(condition))
      most = std::max(most, count);
    else
      others.emplace(spelling_key(condition), condition);
  }
  if (others.empty()) return;
  for (const std::string& condition : chosen)
    if (const auto other = others.find(spelling_key(condition));
        other != others.end() && counts[condition] < most)
      check_spelt_alike({condition, other->second}, "conditions");
}

/// Leaves out the other conditions' volumes, and any run or file that held nothing else.
void keep_conditions(Subject& subject, const std::set<std::string>& conditions) {
  std::erase_if(subject.volumes,
                [&](const Volume& volume) { return !conditions.contains(volume.condition); });
  std::set<Index> runs;
  std::map<io::Path, brain::Grid> grids;
  for (const Volume& volume : subject.volumes) {
    runs.insert(volume.run);
    grids.insert(subject.grids.extract(volume.file));
  }
  subject.grids = std::move(grids);
  for (Volume& volume : subject.volumes) volume.run = std::distance(runs.begin(), runs.find(volume.run));
  std::vector<std::string> names;
  for (const Index run : runs) names.push_back(subject.runs[run]);
  subject.runs = std::move(names);
}

void check_complete(const Subject& subject, const std::vector<std::string>& conditions, bool every_run) {
  std::vector<std::vector<std::string>> found(every_run ? std::max<std::size_t>(subject.runs.size(), 1) : 1);
  for (const Volume& volume : subject.volumes) found[every_run ? volume.run : 0].push_back(volume.condition);
  for (std::size_t run = 0; run < found.size(); ++run) {
    const std::vector<std::string> missing = lacking_from(found[run], conditions);
    if (missing.empty()) continue;
    throw InputError("subject {} lacks {}{}\nUse --conditions to choose the ones to analyse.", subject.name,
                     some_of(missing),
                     found.size() > 1
                         ? fmt::format(" in run {}, and this analysis needs every condition in every run",
                                       subject.runs[run])
                         : "");
  }
  if (every_run && subject.runs.size() < 2)
    throw InputError(
        "subject {} has one run, and this analysis needs two or more\nName the runs in a column called run.",
        subject.name);
}

}  // namespace

Study read_study(const io::Path& table, const Survey& survey, const std::string& hemisphere) {
  const io::Table rows(table, {"subject", "condition", "file"});
  if (rows.rows() == 0) throw InputError("{}: lists no volumes", table.string());
  Study study{table, {}, {}, {}};
  std::map<std::string, std::vector<Index>> rows_of_subject;
  std::vector<std::string> names;
  for (Index row = 0; row < rows.rows(); ++row) {
    rows_of_subject[names.emplace_back(rows.text(row, "subject"))].push_back(row);
    study.conditions.push_back(rows.text(row, "condition"));
  }
  study.conditions = in_natural_order(study.conditions);
  in_context(table.string(), [&] { check_spelt_alike(names, "subjects"); });
  const ListedFiles listed = survey_files(rows, survey, hemisphere, study.files);
  for (const std::string& name : in_natural_order(names))
    study.subjects.push_back(read_subject(rows, name, rows_of_subject[name], listed));
  return study;
}

void select_conditions(Study& study, const std::vector<std::string>& conditions, bool every_run) {
  const std::set<std::string> wanted(conditions.begin(), conditions.end());
  for (Subject& subject : study.subjects) {
    in_context(study.table.string(), [&] {
      check_none_misspelt(subject, wanted);
      keep_conditions(subject, wanted);
      check_complete(subject, conditions, every_run);
    });
  }
  study.conditions = conditions;
}

void check_alignment(const Subject& subject, const brain::Mask& mask) {
  const brain::Grid* checked = &mask.grid;
  for (const auto& entry : subject.grids) {
    if (entry.second == *checked) continue;
    in_context(entry.first.string(), [&] { brain::offsets_on(mask, entry.second); });
    checked = &entry.second;
  }
}

}  // namespace semcortex::inputs
