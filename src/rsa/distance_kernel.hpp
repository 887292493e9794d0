#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::rsa {

/// What is done to each pattern before distances are taken.
enum class Scaling { none, unit_length, centred_unit_length };

template <class T>
struct PatternColumns {
  const T* values;  ///< voxels x conditions
  Index voxel_stride;
  Index conditions;
  std::span<const std::int32_t> voxels;
};

/// Adds to `rdm` the squared Euclidean distance between each pair of scaled patterns, times `weight`.
void add_squared_distances(const PatternColumns<float>& patterns, Scaling scaling, double weight,
                           std::span<double> rdm, std::vector<std::byte>& workspace);
void add_squared_distances(const PatternColumns<double>& patterns, Scaling scaling, double weight,
                           std::span<double> rdm, std::vector<std::byte>& workspace);

}  // namespace semcortex::rsa
