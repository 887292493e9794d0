#include "pipeline/local.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "pipeline/process.hpp"
#include "pipeline/progress.hpp"

namespace semcortex::pipeline {
namespace {

/// Every rank is on this machine, so Open MPI 4 or 5 needs no network and no ssh.
void keep_mpi_local() {
  const KeyValues defaults{{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                           {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                           {"OMPI_MCA_pml", "ob1"},
                           {"OMPI_MCA_btl", "self,vader"},
                           {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                           {"OMPI_MCA_oob_tcp_if_include", "lo"},
                           {"OMPI_MCA_plm_rsh_agent", ""},
                           {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                           {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                           {"PRTE_MCA_plm_ssh_agent", ""},
                           {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                           {"PRTE_MCA_hwloc_default_binding_policy", "none"}};
  for (const auto& [name, value] : defaults) setenv(name.c_str(), value.c_str(), 0);
}

/// The launcher of the MPI that the program was built with need not be the one on the PATH.
Words local_launcher(Index ranks) {
  if (ranks == 1) return {};
  return {std::filesystem::exists(SEMCORTEX_MPIEXEC) ? SEMCORTEX_MPIEXEC : "mpiexec", "-n",
          std::to_string(ranks)};
}

void run_step_locally(const Plan& plan, Step& step) {
  const Index ranks = local_ranks(plan.site, step.needs);
  for (const Index index : step.pending) {
    const Task& task = step.tasks[index];
    fmt::print("== {}, on {} rank{}\n", task.name, ranks, ranks == 1 ? "" : "s");
    const Record record = run_task(plan, step, task, local_launcher(ranks), true);
    if (record.exit == exit_stopped && step.state == State::running) step.state = State::stopped;
    if (record.exit == exit_stopped) return;
    if (record.exit != 0) mark_failed(plan, step, task, record);
  }
  if (step.state == State::running) step.state = State::finished;
}

}  // namespace

Index usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

Index local_ranks(const Site& site, const Needs& needs) {
  constexpr Index seconds_worth_a_rank = 2;
  const Index memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE) - needs.memory_per_node;
  const Index useful = std::min(needs.core_seconds / seconds_worth_a_rank, memory / needs.memory_per_rank);
  return std::clamp(useful, site.min_ranks, site.max_ranks);
}

void run_locally(Plan& plan) {
  keep_mpi_local();
  relay_stop_signals();
  advance(plan, [&](Step& step) { run_step_locally(plan, step); });
}

}  // namespace semcortex::pipeline
