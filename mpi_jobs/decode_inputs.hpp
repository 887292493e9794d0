#pragma once

#include "semcortex/inputs/brain_rdms.hpp"
#include "semcortex/job/job.hpp"

namespace semcortex::decode_command {

enum class Level { item, of_classes };

struct InputSettings {
  std::optional<io::Path> rsa;
  Level level = Level::item;
  std::optional<Index> stable_voxels;
  std::optional<std::string> subject;
  inputs::BrainRdmSettings brains;
  inputs::ModelSettings models;
  std::optional<io::Path> classes;
  bool across_subjects = false;

  void define(cli::Options& options);
};

/// The RDMs to decode, all over `labels`.
struct Rdms {
  std::vector<std::string> labels;
  std::vector<Index> class_of;  ///< empty if the labels have no classes
  std::vector<std::string> subjects;
  std::vector<std::string> regions;
  std::vector<Matrix> brains;  ///< for each region, subjects x pairs
  std::vector<std::string> model_names;
  std::vector<Vector> models;
  std::string voxels = "all";
};

Rdms read_inputs(const InputSettings& settings, job::Job& job);

}  // namespace semcortex::decode_command
