#pragma once

#include <vector>

#include "semcortex/core/matrix.hpp"

// Ridge acts on an eigenvalue s through s / (s + penalty). That is smooth in both s and the penalty,
// so a few penalties can stand for a whole grid, and a straight line for a band of eigenvalues.
namespace semcortex::encoding {

struct Anchors {
  std::vector<double> penalties;
  Matrix mixtures;  ///< Grid x anchors: each penalty's magnified prediction from those of the anchors.
};

/// Holds to `tolerance`, relatively, for every eigenvalue from 0 to `largest_value`: so for every fold.
Anchors choose_anchors(std::span<const double> penalties, double largest_value, double tolerance);

/// Stretches of the falling eigenvalues within which each penalty's curve is nearly straight.
std::vector<Block> straight_bands(const Vector& values, std::span<const double> penalties);

/// The least-squares line through `curve`: its mean, and its slope along `centred_values`.
std::pair<double, double> line_through(const Vector& centred_values, const Vector& curve);

}  // namespace semcortex::encoding
