#pragma once

#include "rsa_settings.hpp"
#include "semcortex/inputs/predictions.hpp"

namespace semcortex::rsa_command {

/// The items, or their classes.
struct LevelPlan {
  std::string name;
  std::vector<std::string> conditions;
  std::vector<Vector> models;
  rsa::Shuffles shuffles;
};

/// What the brains are to be tested against.
struct Plan {
  std::vector<LevelPlan> levels;
  std::vector<std::string> model_names;
  std::vector<bool> correlations;  ///< Which models are 1 - r.
  Index given_models = 0;          ///< Those before the word-length control.
  inputs::Classes classes;
  std::vector<rsa::Hypothesis> hypotheses;

  /// Empty if there is no class level.
  [[nodiscard]] std::vector<Index> class_of() const {
    return levels.size() > 1 ? classes.of_condition : std::vector<Index>();
  }
};

/// Warns of any test that cannot reach its level.
Plan read_plan(const Settings& settings, const inputs::Brains::Layout& layout, job::Job& job);

}  // namespace semcortex::rsa_command
