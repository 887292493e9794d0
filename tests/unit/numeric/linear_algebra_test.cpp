#include <gtest/gtest.h>

#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/numeric/ranks.hpp"

namespace semcortex::numeric {

TEST(Products, MatchAHandCalculationInBothPrecisions) {
  const Matrix a{{1, 2, 3}, {4, 5, 6}};
  const Matrix rows{{14, 32}, {32, 77}};
  const MatrixF columns{{17, 22, 27}, {22, 29, 36}, {27, 36, 45}};
  const MatrixF single = a.cast<float>();
  EXPECT_EQ(product(a, a, {.transpose_b = true}), rows);
  EXPECT_EQ(gram_of_rows(a), rows);
  EXPECT_EQ(product(single, single, {.transpose_a = true}), columns);
  EXPECT_EQ(gram_of_columns(a.leftCols(2)), (Matrix{{17, 22}, {22, 29}}));
}

TEST(Decompositions, EigenvectorsAreRowsLargestFirst) {
  const Matrix symmetric{{2, 1, 0}, {1, 2, 0}, {0, 0, 5}};
  for (const Spectrum& spectrum : {symmetric_spectrum(symmetric), leading_spectrum(symmetric, 2)}) {
    EXPECT_NEAR(spectrum.values[0], 5, 1e-12);
    EXPECT_NEAR(spectrum.values[1], 3, 1e-12);
    EXPECT_NEAR(std::abs(spectrum.vectors(0, 2)), 1, 1e-12);
    EXPECT_NEAR(spectrum.vectors(1, 0) * spectrum.vectors(1, 1), 0.5, 1e-12);
  }
}

TEST(Decompositions, SvdRebuildsAWideMatrix) {
  const Matrix a{{3, 2, 2}, {2, 3, -2}};
  const Svd svd = thin_svd(a);
  EXPECT_NEAR(svd.values[0], 5, 1e-12);
  EXPECT_NEAR(svd.values[1], 3, 1e-12);
  const Matrix scaled = svd.left * svd.values.asDiagonal();
  EXPECT_TRUE(product(scaled, svd.right).isApprox(a));
}

TEST(Decompositions, CholeskyAndInverse) {
  const Matrix symmetric{{4, 2}, {2, 10}};
  EXPECT_TRUE(cholesky_factor(symmetric).isApprox(Matrix{{2, 0}, {1, 3}}));
  EXPECT_TRUE(inverse_of_positive_definite(symmetric).isApprox(Matrix{{10, -2}, {-2, 4}} / 36));
  EXPECT_TRUE(divided_by_positive_definite(Matrix{{36, 0}, {6, 12}, {0, 0}}, symmetric)
                  .isApprox(Matrix{{10, -2}, {1, 1}, {0, 0}}));
  EXPECT_THROW(cholesky_factor(Matrix{{1, 2}, {2, 1}}), std::runtime_error);
}

TEST(Ranks, TiesShareTheirMeanPlace) {
  const std::vector<double> values{5, 1, 5 + 1e-13, 3};
  EXPECT_EQ(mid_ranks(values), (Vector{{3, 1, 4, 2}}));
  EXPECT_EQ(mid_ranks(values, 1e-12), (Vector{{3.5, 1, 3.5, 2}}));
}

}  // namespace semcortex::numeric
