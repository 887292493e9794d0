#pragma once

#include "semcortex/inputs/regions.hpp"

namespace semcortex::inputs {

struct PlacedRegions : SubjectRegions {
  std::vector<std::string> names;
  Index required = 0;
  std::vector<io::Path> files;
  std::string warning;
};

/// Places regions subject by subject, reading once what one subject shares with the next.
class RegionPlacer {
 public:
  explicit RegionPlacer(const RegionSettings& settings) : settings_(&settings) {}

  /// Valid until the next call.
  const PlacedRegions& place(const Subject& subject);

 private:
  [[nodiscard]] std::vector<io::Path> images_of(const Subject& subject) const;
  void add_atlas_regions(const io::Path& image, PlacedRegions& regions);

  const RegionSettings* settings_;
  std::vector<io::Path> last_images_;
  PlacedRegions last_;
  io::Path atlas_image_;
  std::optional<Atlas> atlas_;
  std::vector<AtlasRegion> unions_;
};

}  // namespace semcortex::inputs
