#include "pipeline/stamp.hpp"

#include <set>

#include "pipeline/process.hpp"
#include "semcortex/core/digest.hpp"
#include "semcortex/job/settings.hpp"

namespace semcortex::pipeline {
namespace {

namespace fs = std::filesystem;

void list_files(const io::Path& path, std::set<std::string>& lines) {
  if (fs::is_directory(path)) {
    for (const auto& entry : fs::directory_iterator(path))
      if (!entry.path().filename().string().starts_with('.')) list_files(entry.path(), lines);
  } else if (fs::is_regular_file(path)) {
    lines.insert(fmt::format("{} {} {}", path.string(), fs::file_size(path),
                             fs::last_write_time(path).time_since_epoch().count()));
  }
}

std::string stamp_of(const std::set<std::string>& lines) {
  return fmt::format("{:016x}", digest(typed({lines.begin(), lines.end()})));
}

/// An input may be listed under an option's name, such as "images". That covers a folder, which is stamped
/// whole, but not the files in a table.
bool is_named_folder(const Step& step, const Task& task, const std::string& label) {
  job::Settings settings(step.command);
  settings.parse(task.words);
  const cli::Option* const option = settings.find(label);
  const std::vector<io::Path> files = option != nullptr ? option->resolve().files : std::vector<io::Path>();
  return files.size() == 1 && fs::is_directory(files[0]);
}

}  // namespace

std::string stamp_before(const Step& step, const Task& task) {
  job::Settings settings(step.command);
  settings.parse(task.words);
  std::set<std::string> lines{typed(task.words)};
  for (const cli::Option& option : settings.options())
    if (option.name != "out")
      for (const io::Path& file : option.resolve().files) list_files(file, lines);
  return stamp_of(lines);
}

std::string stamp_after(const Step& step, const Task& task) {
  std::set<std::string> lines;
  list_files(task.out, lines);
  if (!fs::exists(io::Path(task.out) / "result.h5")) return stamp_of(lines);
  try {
    const job::StoredResult result(task.out);
    for (const auto& input : result.inputs.items()) {
      if (input.key().starts_with('/')) {
        list_files(input.key(), lines);
      } else if (!is_named_folder(step, task, input.key())) {
        return "";
      }
    }
  } catch (const InputError&) {
    return "";  // The command will say what is wrong with its folder.
  }
  return stamp_of(lines);
}

bool is_finished(const Plan& plan, const Step& step, const Task& task) {
  const Record record = load_record(plan, task);
  if (record.exit != 0) return false;
  const std::string after = stamp_after(step, task);
  return !after.empty() && record.stamp == stamp_before(step, task) + after;
}

}  // namespace semcortex::pipeline
