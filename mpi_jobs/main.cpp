// Each other file of this folder adds one command, by a job::Registration.
#include <cstdlib>

#include "semcortex/job/command.hpp"
#include "semcortex/pipeline/submit.hpp"

int main(int argc, char** argv) {
  // On a machine without WordNet, ./quickstart puts a copy beside the presets.
  const auto wordnet = semcortex::job::shipped_file("").parent_path().parent_path() / "wordnet";
  if (std::filesystem::exists(wordnet)) setenv("WNSEARCHDIR", wordnet.c_str(), 0);

  semcortex::job::other_topics().push_back(semcortex::pipeline::submit_topic());
  const std::optional<int> code = semcortex::pipeline::run_if_asked({argv + 1, argv + argc});
  return code ? *code : semcortex::job::run_program(argc, argv);
}
