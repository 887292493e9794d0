#pragma once

#include "semcortex/drawing/slices.hpp"
#include "semcortex/report/page.hpp"

namespace semcortex::report {

/// A p or q value for each voxel, by which a map can be thresholded.
struct MapTest {
  std::string name;  ///< such as "p, family-wise"
  std::vector<float> values;
};

struct BrainMap {
  std::string name;
  std::vector<float> values;  ///< one for each voxel of the mask
  drawing::ColourScale scale;
  std::vector<MapTest> tests = {};    ///< the first is used at the start, and in the saved figure
  std::vector<MapTest> details = {};  ///< further statistics to show for the voxel under the cursor
  bool two_sided = false;             ///< then its peak and its threshold go by absolute value
};

/// Where a row of the table moves the view to.
struct Landmark {
  Index map = 0;
  drawing::Millimetres at = {};
  std::string test = {};  ///< the name of one to show there, at `level`
  double level = 0;
};

struct BrainView {
  brain::Mask mask;
  std::optional<drawing::Underlay> underlay = {};  ///< by default the mask's silhouette
  std::vector<BrainMap> maps = {};
  double alpha = 0.05;
  Index overlap = 0;  ///< 2 or 3 adds a view of which of so many first maps pass their test
  Table table = {};
  std::vector<Landmark> landmarks = {};  ///< one for each row of the table
};

/// Three planes to click through, with menus for the map and the test, a threshold and the values under the
/// cursor. Each map is also saved as figures/NAME-MAP.svg, through its peak.
void add_brain_view(Page& page, const std::string& name, const BrainView& view, std::string_view caption);

}  // namespace semcortex::report
