#pragma once

#include "semcortex/inputs/models.hpp"

namespace semcortex::inputs {

/// The model's RDM over classes: from its features' class means if it has features. Refuses one that is
/// constant there.
Vector class_level_rdm(const Model& model, const Classes& classes, rsa::Distance distance);

/// The control model: how many characters longer one label is than the other, or at class level one class's
/// labels on average. Empty if all are equally long.
Vector word_length_rdm(const std::vector<std::string>& labels, std::span<const Index> class_of = {});

}  // namespace semcortex::inputs
