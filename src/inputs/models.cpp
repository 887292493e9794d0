#include "semcortex/inputs/models.hpp"

#include <algorithm>

#include "inputs/labels.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/text_file.hpp"
#include "semcortex/io/word_vectors.hpp"
#include "semcortex/rsa/rank_null.hpp"

namespace semcortex::inputs {
namespace {

using NamedSource = cli::Named<io::MatrixSource>;

void check_features(const Matrix& features, rsa::Distance distance, const Conditions& conditions,
                    const std::string& place) {
  for (Index row = 0; row < features.rows(); ++row) {
    const std::string& label = conditions.labels[row];
    if (!features.row(row).allFinite())
      throw InputError("{}: the row of {} has a missing or infinite value", place, label);
    const bool constant = features.row(row).minCoeff() == features.row(row).maxCoeff();
    if (constant && (distance == rsa::Distance::correlation ||
                     (distance == rsa::Distance::cosine && features(row, 0) == 0)))
      throw InputError(
          "{}: every feature of {} is {}, so it has no {} with the others\nUse --model-distance euclidean, "
          "or leave it out with --conditions.",
          place, label, features(row, 0), cli::name_of(distance));
  }
}

void check_model_varies(const Vector& rdm, rsa::Distance distance, const std::string& place) {
  if (rdm.hasNaN() || !rsa::varies(values_of(rdm), distance))
    throw InputError("{}: all pairs of conditions are equally far apart, so the model predicts nothing",
                     place);
}

Model read_feature_model(const NamedSource& source, rsa::Distance distance, const Conditions& conditions) {
  const std::string place = source.value.describe();
  Matrix features = rows_for(io::read_model_rows(source.value, conditions.labels), conditions, place);
  check_features(features, distance, conditions, place);
  Vector rdm = rsa::rdm_of(features, distance);
  check_model_varies(rdm, distance, place);
  return {source.name, std::move(rdm), std::move(features)};
}

Model read_square_model(const NamedSource& source, SquareKind kind, const Conditions& conditions) {
  const std::string place = source.value.describe();
  Vector rdm = rdm_for(io::read_matrix(source.value, conditions.labels), kind, conditions, place,
                       kind == SquareKind::similarity ? "--model-rdm" : "--model-similarity");
  check_model_varies(rdm, rsa::Distance::euclidean, place);
  return {source.name, std::move(rdm), {}};
}

}  // namespace

void ModelSettings::define(cli::Options& options) {
  options.analysis("model", features,
                   "A model: a labelled row of features for each condition, or published word vectors.");
  options.analysis("model-rdm", rdms, "A model given as dissimilarities.");
  options.analysis("model-similarity", similarities, "A model given as similarities.");
  options.analysis("model-distance", distance, "The distance between the rows of a --model.")
      .shown_as("correlation|cosine|euclidean");
  options.analysis(
      "conditions", conditions,
      "The conditions to analyse, one a line. It also gives the order of matrices without labels.");
}

Conditions choose_conditions(const ModelSettings& settings, const std::vector<std::string>& found,
                             const std::string& origin) {
  Conditions conditions{found, false, origin};
  if (settings.conditions)
    conditions = {io::read_lines(*settings.conditions), true, settings.conditions->string()};
  check_distinct(conditions.labels, conditions.origin);
  if (conditions.labels.size() < 3 || std::ssize(conditions.labels) > rsa::most_conditions)
    throw InputError("{}: has {} conditions, but there must be 3 to {}", conditions.origin,
                     conditions.labels.size(), rsa::most_conditions);
  return conditions;
}

Matrix rows_for(const io::LabelledMatrix& matrix, const Conditions& conditions, const std::string& place) {
  if (lacking_from(matrix.column_labels, conditions.labels).empty() &&
      !lacking_from(matrix.row_labels, conditions.labels).empty() &&
      matrix.values.rows() != std::ssize(conditions.labels))
    throw InputError("{}: has a column for each condition, where a row is needed\nTranspose it.", place);
  return matrix.values(match_labels(matrix.row_labels, matrix.values.rows(), conditions, place), Eigen::all);
}

std::vector<Model> read_models(const ModelSettings& settings, const Conditions& conditions) {
  if (rsa::needs_runs(settings.distance))
    throw InputError("--model-distance: {} needs runs, which a model does not have",
                     cli::name_of(settings.distance));
  std::vector<Model> models;
  for (const NamedSource& source : settings.features)
    models.push_back(read_feature_model(source, settings.distance, conditions));
  for (const NamedSource& source : settings.rdms)
    models.push_back(read_square_model(source, SquareKind::dissimilarity, conditions));
  for (const NamedSource& source : settings.similarities)
    models.push_back(read_square_model(source, SquareKind::similarity, conditions));
  for (const Model& model : models)
    if (std::ranges::count(models, model.name, &Model::name) > 1)
      throw InputError("two models are named {}", model.name);
  return models;
}

}  // namespace semcortex::inputs
