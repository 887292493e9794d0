#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "semcortex/io/files.hpp"

namespace semcortex::pipeline {

using Words = std::vector<std::string>;
using KeyValues = std::vector<std::pair<std::string, std::string>>;

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_stopped = 75;
inline constexpr int exit_out_of_memory = 253;  ///< as Slurm numbers it

/// What differs between clusters.
struct Site {
  std::string account;
  std::string partition;
  Words modules;
  std::string launcher = "srun --mpi=pmix";
  Words sbatch_options;
  Index min_ranks = 1;
  Index max_ranks = 64;
  double max_hours = 12;
  Index notice_seconds = 120;
  Index max_requeues = 10;
};

/// One run of one command.
struct Task {
  std::string name;
  std::string out;
  Words words;       ///< those after the command's name
  KeyValues labels;  ///< what sets it apart from the step's other tasks
};

/// What --check says of the hungriest of a step's tasks.
struct Needs {
  Index memory_per_rank = 0;
  Index memory_per_node = 0;
  Index core_seconds = 0;
};

enum class State : std::uint8_t { waiting, ready, running, finished, stopped, failed, cancelled };

/// Tasks of one command that can run side by side, as a job array.
struct Step {
  std::string name;
  std::string command;
  Words after;  ///< the steps whose results it reads
  std::vector<Task> tasks;
  bool tasks_alike = false;  ///< checking one is enough
  bool is_sweep = false;
  Index reused_shuffles = 0;  ///< for a merger; see extension.hpp

  State state = State::waiting;
  std::string note = {};
  bool bad_input = false;
  std::vector<Index> pending = {};  ///< the tasks that have to run
  Needs needs = {};
  Index submissions = 0;
  std::string job = {};
  std::string follower = {};  ///< the job that runs when `job` has ended
};

/// A submission. It holds all the settings, so that editing the config does not change jobs in the queue.
struct Plan {
  std::string out;
  std::string config_folder;  ///< the working folder of every task
  bool force = false;
  Site site;
  std::vector<Step> steps;  ///< each after those that it reads

  [[nodiscard]] Step& step(const std::string& name);
  [[nodiscard]] io::Path log_of(const Task& task) const;
  [[nodiscard]] io::Path table_of(const Step& sweep) const;
  [[nodiscard]] Words command_of(const Step& step, const Task& task) const;
};

/// How a task last went. While it is in the queue, only its own job writes this.
struct Record {
  Index starts = 0;
  int exit = exit_stopped;
  std::string message;
  std::string stamp;  ///< see stamp.hpp
};

io::Path state_folder(const io::Path& out);

void save(const Plan& plan);
bool has_plan(const io::Path& out);
Plan load_plan(const io::Path& out);

void save(const Plan& plan, const Task& task, const Record& record);
Record load_record(const Plan& plan, const Task& task);

/// Held while a plan is being changed. It dies with its process.
class PlanLock {
 public:
  enum class Wait : std::uint8_t { no, yes };
  PlanLock(const io::Path& out, Wait wait);
  PlanLock(const PlanLock&) = delete;
  PlanLock& operator=(const PlanLock&) = delete;
  ~PlanLock();

  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

}  // namespace semcortex::pipeline
