#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "semcortex/vision/sites.hpp"

namespace semcortex::vision {

inline constexpr Index descriptor_length = 384;

/// Hue, saturation and value, each as 4 rows x 4 columns x 8 orientations.
using Descriptor = std::array<std::uint8_t, descriptor_length>;
using Descriptors = std::span<const Descriptor>;

/// Descriptors and the numbers of their sites in the picture's SiteGrid.
struct Patches {
  std::vector<Index> sites;
  std::vector<Descriptor> descriptors;
};

/// Dense SIFT with the settings of VLFeat's vl_phow, for the sites from `first` up to `end`.
/// Sites outside `part`, or with too little contrast in value, are left out.
/// A descriptor does not depend on the range that it was asked for in.
Patches dense_sift(const Image& image, const Part& part, Index first, Index end);

/// Likewise, a bounded number at a time.
void stream_dense_sift(const Image& image, const Part& part, Index first, Index end,
                       const std::function<void(const Patches&)>& use);

}  // namespace semcortex::vision
