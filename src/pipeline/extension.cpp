#include "pipeline/extension.hpp"

#include "semcortex/job/settings.hpp"

namespace semcortex::pipeline {
namespace {

Index shuffles_held_in(const io::Path& folder) {
  if (!std::filesystem::exists(folder / "result.h5")) return 0;
  const job::StoredResult result(folder, "searchlight");
  return result.is_from_this_version() ? std::stol(result.settings.at("shuffles").at(0).get<std::string>())
                                       : 0;
}

}  // namespace

io::Path earlier_result(const io::Path& out) { return out / "shards/earlier"; }

Index reusable_shuffles(const io::Path& out, const Task& task) {
  job::Settings settings("searchlight");
  settings.parse(task.words);
  const Index wanted = std::stol(settings.find("shuffles")->resolve().words.at(0));
  const Index held = shuffles_held_in(task.out);
  if (held > wanted)
    throw InputError("{} holds more shuffles, {}\nUse --force to make it again, or choose another --out.",
                     task.out, held);
  return held < wanted ? held : shuffles_held_in(earlier_result(out));
}

void keep_earlier_result(const Plan& plan) {
  const auto merger = std::ranges::find(plan.steps, "merge", &Step::command);
  if (merger == plan.steps.end()) return;
  const io::Path result = merger->tasks[0].out;
  const io::Path copy = earlier_result(plan.out);
  if (merger->reused_shuffles > 0 && merger->reused_shuffles != shuffles_held_in(result)) return;
  std::filesystem::remove_all(copy);
  if (merger->reused_shuffles == 0) return;
  std::filesystem::create_directories(copy);
  std::filesystem::copy_file(result / "result.h5", copy / "result.h5");
}

}  // namespace semcortex::pipeline
