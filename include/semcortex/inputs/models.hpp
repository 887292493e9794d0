#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "semcortex/cli/options.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/rsa/distances.hpp"

template <>
struct semcortex::cli::Choices<semcortex::rsa::Distance> {
  static constexpr std::array names{"correlation", "cosine", "euclidean", "mahalanobis", "crossnobis"};
};

template <>
struct semcortex::cli::Choices<semcortex::rsa::Noise> {
  static constexpr std::array names{"none", "diagonal", "shrunk"};
};

namespace semcortex::inputs {

/// --model, --model-rdm, --model-similarity, --model-distance and --conditions.
struct ModelSettings {
  std::vector<cli::Named<io::MatrixSource>> features;
  std::vector<cli::Named<io::MatrixSource>> rdms;
  std::vector<cli::Named<io::MatrixSource>> similarities;
  rsa::Distance distance = rsa::Distance::correlation;
  std::optional<io::Path> conditions;

  void define(cli::Options& options);
};

/// The conditions to analyse.
struct Conditions {
  std::vector<std::string> labels;  ///< in the order of the analysis
  bool chosen = false;              ///< by --conditions: inputs may hold more, and unlabelled ones follow it
  std::string origin;               ///< the file that they came from, for messages
};

/// Those of --conditions if it was given, and otherwise `found`, which `origin` holds.
/// Refuses fewer than 3, and more than rsa::most_conditions.
Conditions choose_conditions(const ModelSettings& settings, const std::vector<std::string>& found,
                             const std::string& origin);

/// The rows of a table of patterns or features, matched by label and put in the conditions' order.
Matrix rows_for(const io::LabelledMatrix& matrix, const Conditions& conditions, const std::string& place);

enum class SquareKind { dissimilarity, similarity };

/// A square or condensed matrix as the conditions' dissimilarities. Refuses one that is not symmetric or
/// finite, and one of the other kind, with `other_option` as the remedy.
Vector rdm_for(const io::LabelledMatrix& matrix, SquareKind kind, const Conditions& conditions,
               const std::string& place, const std::string& other_option);

struct Model {
  std::string name;
  Vector rdm;
  Matrix features;  ///< conditions x features; empty unless it came from --model
};

/// Refuses a repeated name, and a model in which all pairs are equally far apart.
std::vector<Model> read_models(const ModelSettings& settings, const Conditions& conditions);

/// A grouping of the conditions, from a table with the columns `condition` and `class`.
struct Classes {
  std::vector<std::string> names;   ///< in natural order
  std::vector<Index> of_condition;  ///< -1 where the table leaves the class empty or n/a
};

Classes read_classes(const io::Path& table, const std::vector<std::string>& conditions);

}  // namespace semcortex::inputs
