#include "semcortex/drawing/slices.hpp"

#include <Eigen/LU>
#include <cmath>

namespace semcortex::drawing {
namespace {

constexpr Index most_underlay_voxels = 256 * 256 * 256;
constexpr double longest_side_pixels = 260;
constexpr std::uint8_t silhouette_level = 95;
constexpr std::uint8_t darkest_tissue = 25;

double length_of(const Range& range) { return range.high - range.low; }

/// Draws the slices of one map.
class Slicer {
 public:
  Slicer(const brain::Mask& mask, const VoxelColours& colours, const Underlay& underlay, const Field& field)
      : grid_(mask.grid),
        underlay_(underlay),
        field_(field),
        painted_(mask.grid.voxel_count()),
        to_mask_(mask.grid.affine.inverse()),
        to_underlay_(underlay.grid.affine.inverse()),
        same_grid_(underlay.grid == mask.grid) {
    if (same_grid_)
      std::ranges::transform(underlay.levels, painted_.begin(),
                             [](std::uint8_t level) { return Pixel{level, level, level}; });
    for (Index i = 0; i < mask.size(); ++i)
      if (colours[i]) painted_[mask.offsets[i]] = colours[i];
  }

  /// The plane across `axis`, with `zoom` pixels for each step of the field.
  [[nodiscard]] Svg panel(int axis, double position, double zoom, double height) const {
    const Image image = picture(axis, position);
    const Rect box{0, 0, std::round(zoom * static_cast<double>(image.size.width)),
                   std::round(zoom * static_cast<double>(image.size.height))};
    Svg svg;
    svg.rect({0, 0, box.width, height}, {.fill = black});
    svg.image({0, std::floor((height - box.height) / 2), box.width, box.height}, image,
              zoom < 1 || !same_grid_, {{"data-plane", std::string(1, "xyz"[axis])}});
    Font mark{.size = zoom < 1 ? 10.0 : 12.0, .colour = white, .bold = true, .halo = black};
    svg.text({4, 10}, axis == 0 ? "P" : "L", mark);
    mark.anchor = Anchor::end;
    svg.text({box.width - 4, 10}, axis == 0 ? "A" : "R", mark);
    svg.text({box.width / 2, height + 10}, "xyz"[axis] + (" = " + fixed(position, 0)) + " mm",
             {.anchor = Anchor::middle});
    return svg;
  }

 private:
  [[nodiscard]] Image picture(int axis, double position) const {
    const int across = axis == 0 ? 1 : 0;
    const int up = axis == 2 ? 1 : 2;
    const double step = field_.step;
    Image image({std::lround(length_of(field_.extent[across]) / step),
                 std::lround(length_of(field_.extent[up]) / step)});
    Eigen::Vector4d start(0, 0, 0, 1);
    start[axis] = position;
    start[across] = field_.extent[across].low + step / 2;
    // Unless the grid is oblique, the rows of pixels within one row of voxels are alike.
    const bool rows_repeat = same_grid_ && to_mask_.col(across).cwiseProduct(to_mask_.col(up)).isZero(0);
    brain::Ijk previous{};
    for (Index y = 0; y < image.size.height; ++y) {
      start[up] = field_.extent[up].high - (static_cast<double>(y) + 0.5) * step;
      const std::span row(&image.at(0, y), image.size.width);
      const Eigen::Vector4d index = to_mask_ * start;
      const brain::Ijk first{floored(index[0] + 0.5), floored(index[1] + 0.5), floored(index[2] + 0.5)};
      if (std::exchange(previous, first) == first && y > 0 && rows_repeat) {
        std::copy_n(&image.at(0, y - 1), row.size(), row.begin());
        continue;
      }
      if (!same_grid_) draw_anatomy(row, to_underlay_ * start, step * to_underlay_.col(across));
      draw_voxels(row, index, step * to_mask_.col(across));
    }
    return image;
  }

  void draw_anatomy(std::span<Pixel> row, Eigen::Vector4d index, const Eigen::Vector4d& step) const {
    for (Pixel& pixel : row) {
      pixel.fill(interpolated_level(index));
      index += step;
    }
  }

  /// Fills the run of pixels in each voxel at once.
  void draw_voxels(std::span<Pixel> row, const Eigen::Vector4d& start, const Eigen::Vector4d& step) const {
    for (Index x = 0, run = 0; x < std::ssize(row); x += run) {
      brain::Ijk voxel{};
      auto room = static_cast<double>(std::ssize(row) - x - 1);
      for (int axis = 0; axis < 3; ++axis) {
        const double index = start[axis] + static_cast<double>(x) * step[axis] + 0.5;
        voxel[axis] = floored(index);
        const double wall = static_cast<double>(voxel[axis]) + (step[axis] > 0 ? 1 : 0);
        if (step[axis] != 0) room = std::min(room, (wall - index) / step[axis]);
      }
      run = 1 + static_cast<Index>(room);
      if (!grid_.contains(voxel)) continue;
      if (const std::optional<Pixel>& colour = painted_[grid_.offset_of(voxel)])
        std::ranges::fill(row.subspan(x, run), *colour);
    }
  }

  static Index floored(double value) {
    const auto whole = static_cast<Index>(value);
    return whole - (value < static_cast<double>(whole) ? 1 : 0);
  }

  [[nodiscard]] std::uint8_t level_at(const brain::Ijk& voxel) const {
    return underlay_.grid.contains(voxel) ? underlay_.levels[underlay_.grid.offset_of(voxel)] : 0;
  }

  [[nodiscard]] std::uint8_t interpolated_level(const Eigen::Vector4d& index) const {
    const brain::Ijk base{floored(index[0]), floored(index[1]), floored(index[2])};
    const auto mixed = [&](int axis, double low, double high) {
      return low + (high - low) * (index[axis] - static_cast<double>(base[axis]));
    };
    const auto along_i = [&](Index j, Index k) {
      return mixed(0, level_at({base[0], j, k}), level_at({base[0] + 1, j, k}));
    };
    const auto along_j = [&](Index k) { return mixed(1, along_i(base[1], k), along_i(base[1] + 1, k)); };
    return static_cast<std::uint8_t>(mixed(2, along_j(base[2]), along_j(base[2] + 1)));
  }

  const brain::Grid& grid_;
  const Underlay& underlay_;
  const Field& field_;
  VoxelColours painted_;
  Eigen::Matrix4d to_mask_;
  Eigen::Matrix4d to_underlay_;
  bool same_grid_;  ///< then the underlay is painted too, and is not interpolated
};

/// The box of grid indices around the voxels that it is given.
struct IndexBox {
  brain::Ijk least{1 << 30, 1 << 30, 1 << 30};
  brain::Ijk most{-1, -1, -1};

  void add(const brain::Ijk& voxel) {
    for (int axis = 0; axis < 3; ++axis) {
      least[axis] = std::min(least[axis], voxel[axis]);
      most[axis] = std::max(most[axis], voxel[axis]);
    }
  }

  /// Widens `extent` to hold the box and a voxel more.
  void widen(std::array<Range, 3>& extent, const brain::Grid& grid) const {
    if (most[0] < 0) return;
    for (int corner = 0; corner < 8; ++corner) {
      const auto end = [&](int axis) { return (corner >> axis & 1) != 0 ? most[axis] + 1 : least[axis] - 1; };
      const Eigen::Vector3d place = grid.millimetres_of({end(0), end(1), end(2)});
      for (int axis = 0; axis < 3; ++axis) extent[axis] = extent[axis].with(place[axis]);
    }
  }
};

/// Up to `most` heights that share out the coloured voxels evenly or, if there are none, the mask's.
std::vector<double> axial_positions(const brain::Mask& mask, const VoxelColours& colours, Index most) {
  const bool blank = std::ranges::none_of(colours, &std::optional<Pixel>::has_value);
  std::vector<double> heights;
  for (Index i = 0; i < mask.size(); ++i)
    if (blank || colours[i])
      heights.push_back(mask.grid.millimetres_of(mask.grid.ijk_of(mask.offsets[i])).z());
  std::vector<double> positions;
  auto from = heights.begin();
  for (Index i = 0; i < most; ++i) {
    const auto share = heights.begin() + (2 * i + 1) * std::ssize(heights) / (2 * most);
    std::nth_element(std::exchange(from, share), share, heights.end());
    positions.push_back(*share);
  }
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

}  // namespace

Underlay underlay_of(const brain::Grid& grid, std::span<const float> volume) {
  const std::size_t stride = volume.size() / 200'000 | 1;
  std::vector<float> sample;
  for (std::size_t i = 0; i < volume.size(); i += stride)
    if (volume[i] > 0) sample.push_back(volume[i]);
  const auto gain = static_cast<float>(235 / range_of(sample, 0.005).high);
  Underlay underlay{grid, std::vector<std::uint8_t>(volume.size())};
  std::ranges::transform(volume, underlay.levels.begin(), [&](float value) {
    return static_cast<std::uint8_t>(value > 0 ? std::min(235.0F, gain * value) : 0);
  });
  return thinned(underlay, most_underlay_voxels);
}

Underlay thinned(const Underlay& underlay, Index most) {
  const brain::Grid& grid = underlay.grid;
  Index stride = 1;
  while (grid.voxel_count() > most * stride * stride * stride) ++stride;
  if (stride == 1) return underlay;
  Underlay fewer{grid, {}};
  fewer.grid.affine.leftCols<3>() *= static_cast<double>(stride);
  for (Index& size : fewer.grid.shape) size = divide_up(size, stride);
  for (Index k = 0; k < grid.shape[2]; k += stride)
    for (Index j = 0; j < grid.shape[1]; j += stride)
      for (Index i = 0; i < grid.shape[0]; i += stride)
        fewer.levels.push_back(underlay.levels[grid.offset_of({i, j, k})]);
  return fewer;
}

Underlay silhouette_of(const brain::Mask& mask) {
  Underlay underlay{mask.grid, std::vector<std::uint8_t>(mask.grid.voxel_count())};
  for (const Index offset : mask.offsets) underlay.levels[offset] = silhouette_level;
  return underlay;
}

Field field_of(const brain::Mask& mask, const Underlay& underlay) {
  IndexBox voxels;
  for (const Index offset : mask.offsets) voxels.add(mask.grid.ijk_of(offset));
  IndexBox tissue;
  const std::uint8_t* level = underlay.levels.data();
  for (Index k = 0; k < underlay.grid.shape[2]; ++k)
    for (Index j = 0; j < underlay.grid.shape[1]; ++j)
      for (Index i = 0; i < underlay.grid.shape[0]; ++i)
        if (*level++ >= darkest_tissue) tissue.add({i, j, k});

  Field field;
  field.extent.fill({std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()});
  voxels.widen(field.extent, mask.grid);
  tissue.widen(field.extent, underlay.grid);
  const double longest = length_of(std::ranges::max(field.extent, {}, length_of));
  for (Range& extent : field.extent) {  // Even a single slice needs room for its marks.
    const double margin = std::max(0.03 * longest, (0.6 * longest - length_of(extent)) / 2);
    extent = {extent.low - margin, extent.high + margin};
  }
  field.step = 1.06 * longest / longest_side_pixels;
  return field;
}

Svg slice_figure(const brain::Mask& mask, const VoxelColours& colours, const Underlay& underlay,
                 const Field& field, Millimetres centre) {
  const Slicer slicer(mask, colours, underlay, field);
  const auto pixels = [&](int axis) { return std::round(length_of(field.extent[axis]) / field.step); };
  std::vector<Svg> planes;
  for (int axis = 0; axis < 3; ++axis)
    planes.push_back(slicer.panel(axis, centre[axis], 1, std::max(pixels(1), pixels(2))));
  constexpr double gap = 4;
  Svg figure = arranged(planes, 3, gap);

  constexpr Index axial_count = 6;
  const double zoom = ((figure.bounds().width + gap) / axial_count - gap) / pixels(0);
  std::vector<Svg> series;
  for (const double z : axial_positions(mask, colours, axial_count))
    series.push_back(slicer.panel(2, z, zoom, std::round(pixels(1) * zoom)));
  if (series.size() > 1) figure.place_below(arranged(series, axial_count, gap), 0, 8);
  return figure;
}

}  // namespace semcortex::drawing
