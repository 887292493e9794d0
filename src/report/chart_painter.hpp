#pragma once

#include "semcortex/brain/chart.hpp"
#include "semcortex/drawing/labels.hpp"
#include "semcortex/drawing/slices.hpp"

namespace semcortex::report {

/// Draws maps on one chart, with its notes, its regions' outlines and a scale bar.
class ChartPainter {
 public:
  /// `chart` must outlive this.
  explicit ChartPainter(const brain::Chart& chart);

  /// Where a voxel has no colour, the anatomy shows.
  [[nodiscard]] drawing::Svg figure(const drawing::VoxelColours& colours, const std::string& title) const;

  /// With a colour bar. NaN has no colour.
  [[nodiscard]] drawing::Svg figure(const VectorF& values, const drawing::ColourScale& scale,
                                    const std::string& title) const;

 private:
  void add_region(const brain::Chart::Region& region);
  [[nodiscard]] Image image_of(const drawing::VoxelColours& colours) const;

  const brain::Chart& chart_;
  double zoom_;
  std::vector<std::int32_t> outline_;
  std::vector<drawing::Label> region_names_;
};

/// "flat map", "cortical surface" or "slices".
std::string name_of(const brain::Chart& chart);

}  // namespace semcortex::report
