#include <gmock/gmock.h>

#include "semcortex/vision/encoding.hpp"
#include "semcortex/vision/pictures.hpp"
#include "semcortex/vision/pooling.hpp"
#include "unit/vision/pictures.hpp"

namespace semcortex::vision {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsNan;

TEST(Sites, APhotographHasAsManyAsVlfeatFinds) {
  EXPECT_EQ(SiteGrid({500, 375}).count(), 96 * 71 + 96 * 71 + 95 * 70 + 94 * 69);
  EXPECT_EQ(SiteGrid({22, 22}).count(), 1);
  EXPECT_EQ(SiteGrid({21, 500}).count(), 0);
}

TEST(Sites, EachLiesInAQuadrantABandAndTheWhole) {
  EXPECT_THAT(regions_of({49, 29, 4}, {100, 90}), ElementsAre(0, 4, 7));
  EXPECT_THAT(regions_of({50, 30, 4}, {100, 90}), ElementsAre(1, 5, 7));
  EXPECT_THAT(regions_of({10, 45, 4}, {100, 90}), ElementsAre(2, 5, 7));
  EXPECT_THAT(regions_of({99, 60, 4}, {100, 90}), ElementsAre(3, 6, 7));
}

TEST(Sift, AFlatPictureHasNoDescriptors) {
  EXPECT_TRUE(all_patches(Image({60, 60}, {200, 30, 90})).sites.empty());
}

TEST(Sift, AGreyRampFillsOneOrientationOfTheValueChannel) {
  Image ramp({50, 50});
  for (Index y = 0; y < 50; ++y)
    for (Index x = 0; x < 50; ++x) ramp.at(x, y).fill(5 * y);
  const Descriptor descriptor = all_patches(ramp).descriptors.at(0);
  for (Index at = 0; at < descriptor_length; ++at) {
    const bool downwards_in_value = at >= 256 && at % 8 == 2;
    EXPECT_EQ(descriptor[at] > 50, downwards_in_value) << at;
  }
}

TEST(Sift, ADescriptorDoesNotDependOnTheRangeAskedFor) {
  const Image image = collage({131, 97}, 1);
  const Index count = SiteGrid(image.size).count();
  std::vector<Descriptor> pieces;
  for (Index first = 0; first < count; first += 101)
    std::ranges::copy(dense_sift(image, {}, first, std::min(count, first + 101)).descriptors,
                      std::back_inserter(pieces));
  EXPECT_GT(pieces.size(), 500);
  EXPECT_TRUE(pieces == all_patches(image).descriptors);
}

TEST(Sift, ObjectAndContextDivideThePicture) {
  const Image image = collage({100, 100}, 2);
  const std::vector<Box> boxes{{0, 0, 0.5, 1}};
  const Patches object = all_patches(image, {boxes, true});
  const Patches context = all_patches(image, {boxes, false});
  for (const Index site : object.sites) EXPECT_LT(SiteGrid(image.size).at(site).x, 50);
  for (const Index site : context.sites) EXPECT_GE(SiteGrid(image.size).at(site).x, 50);
  EXPECT_EQ(object.sites.size() + context.sites.size(), all_patches(image).sites.size());
}

TEST(Pooling, ScalesEachPictureAndLeavesItOutOfItsOwnTypicality) {
  const std::vector<std::vector<float>> vectors{{10, 0}, {1, 1}, {0, 0}, {3, 0}};
  std::vector<double> sum(2);
  pool_concept([&](Index image, std::span<float> out) { std::ranges::copy(vectors[image], out.begin()); },
               {0, 0, 4}, sum);
  std::vector<double> typicality(4);
  for (std::size_t image = 0; image < 4; ++image)
    typicality[image] = typicality_of(VectorF{{vectors[image][0], vectors[image][1]}}, sum);
  EXPECT_THAT(sum, ElementsAre(2.5, 0.5));
  const auto three_to_one = DoubleNear(3 / std::sqrt(10), 1e-12);
  EXPECT_THAT(typicality,
              ElementsAre(three_to_one, DoubleNear(std::sqrt(0.5), 1e-12), IsNan(), three_to_one));
}

TEST(Pooling, ExtremesIgnoreMissingValues) {
  const Extremes extremes = extremes_of(std::vector{not_a_number, 0.5, 0.9, 0.1, not_a_number});
  EXPECT_EQ(extremes.most, 2);
  EXPECT_EQ(extremes.least, 3);
}

TEST(Pictures, ShrinkingAveragesOverAreas) {
  Image image({3, 1});
  image.pixels = {{0, 0, 0}, {90, 30, 0}, {180, 0, 255}};
  EXPECT_THAT(shrunk(image, 2).pixels, ElementsAre(Pixel{30, 10, 0}, Pixel{150, 10, 170}));
}

TEST(Pictures, BackprojectionTintsThePatchesOfAFeature) {
  const Image image({60, 60}, {100, 100, 100});
  std::vector<Word> words(SiteGrid(image.size).count(), 3);
  words[0] = 7;  // 16 pixels square, about (15, 15).
  const Image view = backprojection(image, words, std::vector<Index>{7});
  EXPECT_EQ(std::ranges::count(view.pixels, Pixel{177, 160, 50}), 16 * 16);
  EXPECT_EQ(view.at(7, 22), (Pixel{177, 160, 50}));
  EXPECT_EQ(view.at(6, 22), (Pixel{100, 100, 100}));
}

}  // namespace
}  // namespace semcortex::vision
