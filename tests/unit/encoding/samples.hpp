#pragma once

#include <cmath>

#include "semcortex/core/matrix.hpp"
#include "semcortex/core/random.hpp"

namespace semcortex::encoding {

/// Each column is an AR(1) series of variance 1.
inline Matrix noise(Index rows, Index columns, Index stream, double persistence = 0) {
  Random random(7, "test noise", stream);
  Matrix values(rows, columns);
  double* at = values.data();
  const double fresh = std::sqrt(1 - persistence * persistence);
  for (Index index = 0; index < rows * columns; ++index)
    at[index] =
        index < columns ? random.normal() : persistence * at[index - columns] + fresh * random.normal();
  return values;
}

inline MatrixF noise_f(Index rows, Index columns, Index stream, double persistence = 0) {
  return noise(rows, columns, stream, persistence).cast<float>();
}

}  // namespace semcortex::encoding
