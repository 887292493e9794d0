#pragma once

#include "semcortex/core/matrix.hpp"
#include "semcortex/core/random.hpp"

namespace semcortex::calibration {

Matrix white_noise(Index rows, Index columns, Random& random);

/// A square or a cube of voxels.
struct Patch {
  Index side = 6;
  Index axes = 2;
};

/// Each row is a patch of variance 1, in which neighbours correlate at 0.6.
Matrix smooth_noise(Index rows, Patch patch, Random& random);

/// Makes each column of white noise an AR(1) series of variance 1.
Matrix autocorrelated(Matrix noise, double persistence);

/// Items x features. Items differ in typicality: each lies its own way towards one prototype. With
/// `class_of`, the items of a class lie close together too.
Matrix geometry(Index items, Random& random, std::span<const Index> class_of = {});

/// Two geometries' features side by side, which makes one that is related to both.
Matrix beside(const Matrix& left, const Matrix& right);

/// Voxels x (runs x items): a subject's own smooth maps of the features, and smooth noise as strong.
MatrixF responses_to(const Matrix& features, Index runs, Random& random, Patch patch = {});

/// Each item's class.
std::vector<Index> classes_of_sizes(const std::vector<Index>& sizes);

}  // namespace semcortex::calibration
