#pragma once

#include "semcortex/inputs/models.hpp"

namespace semcortex::inputs {

/// --brain-rdm and --brain-similarity.
struct BrainRdmSettings {
  std::vector<cli::Named<io::MatrixSource>> rdms;
  std::vector<cli::Named<io::MatrixSource>> similarities;

  /// `owner` is what the names stand for, for the help.
  void define(cli::Options& options, const std::string& owner);
  [[nodiscard]] bool any() const { return !rdms.empty() || !similarities.empty(); }
};

struct BrainRdms {
  Conditions conditions;
  std::vector<std::string> names;
  Matrix rdms;  ///< names x pairs
};

/// Matrices given under one name are averaged. Those of a file that holds several keep their own names, or
/// else are numbered after the given one. Refuses a constant matrix.
BrainRdms read_brain_rdms(const BrainRdmSettings& settings, const ModelSettings& models);

/// The conditions of --conditions, or else these labels of a matrix in natural order. Refuses having neither.
Conditions conditions_of_matrix(const ModelSettings& models, std::vector<std::string> labels,
                                const std::string& place);

}  // namespace semcortex::inputs
