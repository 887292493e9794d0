#include "semcortex/inputs/derived_models.hpp"

#include <algorithm>

#include "semcortex/core/error.hpp"
#include "semcortex/rsa/classes.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::inputs {

Vector class_level_rdm(const Model& model, const Classes& classes, rsa::Distance distance) {
  const bool has_features = model.features.size() > 0;
  Vector rdm = has_features ? rsa::rdm_of(rsa::class_means(model.features, classes.of_condition), distance)
                            : rsa::class_rdm(values_of(model.rdm), classes.of_condition);
  if (rdm.hasNaN() || !rsa::varies(values_of(rdm), has_features ? distance : rsa::Distance::euclidean))
    throw InputError("model {}: all classes are equally far apart, so it cannot be tested at class level",
                     model.name);
  return rdm;
}

Vector word_length_rdm(const std::vector<std::string>& labels, std::span<const Index> class_of) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  Matrix lengths(std::ssize(labels), 1);
  for (Index row = 0; row < lengths.rows(); ++row)
    lengths(row, 0) = static_cast<double>(std::ranges::count_if(labels[row], starts_character));
  if (!class_of.empty()) lengths = rsa::class_means(lengths, class_of);
  if (lengths.minCoeff() == lengths.maxCoeff()) return {};
  const Matrix across = lengths.replicate(1, lengths.rows());
  return rsa::condensed((across - across.transpose()).cwiseAbs());
}

}  // namespace semcortex::inputs
