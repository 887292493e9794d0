#pragma once

#include "semcortex/inputs/brains.hpp"
#include "semcortex/inputs/rdm_settings.hpp"
#include "semcortex/job/job.hpp"
#include "semcortex/rsa/inference.hpp"

template <>
struct semcortex::cli::Choices<semcortex::rsa::DifferenceTest> {
  static constexpr std::array names{"bootstrap", "t2"};
};

namespace semcortex::rsa_command {

struct Settings {
  inputs::BrainSettings brains;
  inputs::ModelSettings models;
  std::vector<Index> stable_voxels;
  std::optional<io::Path> classes;
  std::optional<io::Path> hypotheses;
  inputs::RdmSettings rdms;
  rsa::DifferenceTest difference_test = rsa::DifferenceTest::bootstrap;
  Index shuffles = 10'000;
  Index bootstraps = 1'000;
  double alpha = 0.05;
  bool within_classes = false;
  bool unequal_classes = false;
  bool partial = false;
  bool residuals = false;
  bool word_length = false;

  void define(cli::Options& options);

  /// Refuses options that cannot apply, and drops those that only the preset set.
  void settle(const job::Job& job);

  /// Without the classes, which are read later.
  [[nodiscard]] rsa::RegionMethod region_method() const;
};

}  // namespace semcortex::rsa_command
