#include "job/state.hpp"

namespace semcortex::job {

Json run_record(const Job::State& state) {
  Json stages = Json::array();
  Index reused = 0;
  for (const parallel::StageRecord& stage :
       state.runner ? state.runner->records() : std::vector<parallel::StageRecord>()) {
    reused += stage.blocks_reused;
    stages.push_back({{"name", stage.name},
                      {"blocks", stage.blocks},
                      {"blocks_reused", stage.blocks_reused},
                      {"bytes", stage.bytes},
                      {"tally_bytes", stage.tally_bytes},
                      {"start_seconds", std::chrono::duration<double>(stage.start - state.start).count()},
                      {"seconds", stage.seconds},
                      {"work_seconds", stage.work.seconds},
                      {"longest_block_seconds", stage.work.longest}});
  }
  double looking = 0;
  double longest_looks = 0;
  for (const parallel::Effort& survey : state.world.surveys()) {
    looking += survey.seconds;
    longest_looks += survey.longest;
  }
  return {{"ranks", state.world.size()},
          {"seconds", parallel::seconds_since(state.start)},
          {"blocks_reused", reused},
          {"input_checks", {{"master_seconds", looking}, {"least_seconds", longest_looks}}},
          {"stages", stages}};
}

}  // namespace semcortex::job
