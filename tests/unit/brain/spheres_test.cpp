#include "semcortex/brain/spheres.hpp"

#include <gtest/gtest.h>

namespace semcortex::brain {

TEST(Spheres, IncludeTheirBoundary) {
  const auto size = [](double across_mm, double up_mm, double radius_mm) {
    Grid grid{{9, 9, 9}};
    grid.affine.diagonal().head<3>() << across_mm, across_mm, up_mm;
    return Spheres({grid, sequence(grid.voxel_count())}, radius_mm).around(grid.offset_of({4, 4, 4})).size();
  };
  EXPECT_EQ(size(2.4F, 2.4F, 2.4), 7);
  EXPECT_EQ(size(2.4F, 2.4F, 4.8), 33);
  EXPECT_EQ(size(3, 6, 9), 71);
  EXPECT_EQ(size(3, 3, 9), 123);
}

}  // namespace semcortex::brain
