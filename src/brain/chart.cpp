#include "semcortex/brain/chart.hpp"

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <cmath>

namespace semcortex::brain {
namespace {

constexpr double chart_width = 1200;
constexpr double note_room = 34;  ///< In pixels, above each view.

/// A hemisphere as the eye sees it.
struct View {
  const Hemisphere* hemisphere;
  MatrixF points;  ///< Rightwards, upwards and towards the eye, in millimetres.
  VectorF shade;
  std::string title;
};

/// Of the vertices in use: a flat surface keeps those of the medial wall, wherever they were left.
Eigen::AlignedBox3f extent_of(const MatrixF& points, const Mesh& mesh) {
  Eigen::AlignedBox3f box;
  for (const std::int32_t vertex : values_of(mesh.triangles))
    box.extend(Eigen::Vector3f(points.row(vertex).transpose()));
  return box;
}

bool is_flat(const Mesh& mesh) {
  const Eigen::Vector3f sizes = extent_of(mesh.vertices, mesh).sizes();
  return sizes.z() < 0.1F * sizes.head<2>().minCoeff();
}

MatrixF normals_of(const Mesh& mesh) {
  MatrixF normals = MatrixF::Zero(mesh.vertex_count(), 3);
  for (const auto& corners : mesh.triangles.rowwise()) {
    const Eigen::RowVector3f first = mesh.vertices.row(corners[0]);
    const Eigen::RowVector3f along = mesh.vertices.row(corners[1]) - first;
    const Eigen::RowVector3f normal = along.cross(Eigen::RowVector3f(mesh.vertices.row(corners[2]) - first));
    for (const std::int32_t vertex : corners) normals.block<1, 3>(vertex, 0) += normal;
  }
  for (auto normal : normals.rowwise()) normal.normalize();
  return normals;
}

/// Positive on gyri: how far each vertex stands out from a smoothed copy of the surface.
VectorF convexity_of(const Mesh& mesh) {
  MatrixF smooth = mesh.vertices;
  const std::vector<Edge> edges = mesh_edges(mesh);
  for (int round = 0; round < 8; ++round) {
    MatrixF sums = smooth;
    VectorF counts = VectorF::Ones(smooth.rows());
    for (const auto& [one, other] : edges) {
      sums.block<1, 3>(one, 0) += smooth.block<1, 3>(other, 0);
      ++counts[one];
    }
    smooth = counts.cwiseInverse().asDiagonal() * sums;
  }
  const MatrixF normals = normals_of(mesh);
  const float outwards =
      (mesh.vertices.rowwise() - mesh.vertices.colwise().mean()).cwiseProduct(normals).sum();
  return (mesh.vertices - smooth).cwiseProduct(normals).rowwise().sum() * outwards;
}

/// The rotation or reflection that best matches the flat points to the hemisphere seen from its own side.
Eigen::Matrix2f turn_of(const Hemisphere& hemisphere) {
  const std::span corners = values_of(hemisphere.shown.triangles);
  const auto centred = [&](const Mesh& mesh, Index first) -> MatrixF {
    const MatrixF used = mesh.vertices(corners, Eigen::seqN(first, 2));
    return used.rowwise() - used.colwise().mean();
  };
  Eigen::Matrix2f match =
      centred(hemisphere.shown, 0).transpose().lazyProduct(centred(hemisphere.anatomy, 1));
  if (hemisphere.side != Side::right) match.col(0) *= -1;
  Eigen::Matrix2f cofactors;
  cofactors << match(1, 1), -match(1, 0), -match(0, 1), match(0, 0);
  const Eigen::Matrix2f turn = match + (match.determinant() < 0 ? -1.0F : 1.0F) * cofactors;
  return turn / turn.col(0).norm();
}

std::string name_of(Side side) { return side == Side::left ? "Left" : side == Side::right ? "Right" : ""; }

View flat_view(const Hemisphere& hemisphere) {
  View view{&hemisphere, hemisphere.shown.vertices,
            VectorF::Constant(hemisphere.shown.vertex_count(), Chart::gyrus), name_of(hemisphere.side)};
  if (hemisphere.anatomy.vertex_count() == 0 || is_flat(hemisphere.anatomy)) return view;
  view.points.leftCols(2) = hemisphere.shown.vertices.leftCols(2).lazyProduct(turn_of(hemisphere));
  view.shade = (convexity_of(hemisphere.anatomy).array() < 0).select(float{Chart::sulcus}, view.shade);
  return view;
}

View view_from(const Hemisphere& hemisphere, const Eigen::Vector3f& eye, const Eigen::Vector3f& up,
               const std::string& title) {
  Eigen::Matrix3f axes;
  axes << up.cross(eye), up, eye;
  const VectorF facing = normals_of(hemisphere.shown).lazyProduct(eye).cwiseAbs();
  return {&hemisphere, hemisphere.shown.vertices.lazyProduct(axes), 130 + 125 * facing.array(), title};
}

void add_folded_views(const Hemisphere& hemisphere, std::vector<View>& views) {
  const Eigen::Vector3f outer(hemisphere.side == Side::right ? 1 : -1, 0, 0);
  const Eigen::Vector3f up = Eigen::Vector3f::UnitZ();
  const auto title = [&](const char* aspect, const char* otherwise) {
    return hemisphere.side == Side::unknown ? otherwise : name_of(hemisphere.side) + ", " + aspect;
  };
  views.push_back(view_from(hemisphere, outer, up, title("lateral", "From the left")));
  views.push_back(view_from(hemisphere, -outer, up, title("medial", "From the right")));
  views.push_back(view_from(hemisphere, -up, outer, title("ventral", "From below")));
}

/// `points` are in pixels. A pixel takes the voxel of the nearest corner of the nearest triangle.
void rasterise(const View& view, const MatrixF& points, Chart& chart, MatrixF& depths) {
  for (const auto& corners : view.hemisphere->shown.triangles.rowwise()) {
    const Eigen::Array3f x = points(corners, 0);
    const Eigen::Array3f y = points(corners, 1);
    const Eigen::Array3f depth = points(corners, 2);
    const Eigen::Array3f shade = view.shade(corners);
    const Eigen::Array3f per_x(y[1] - y[2], y[2] - y[0], y[0] - y[1]);
    const Eigen::Array3f per_y(x[2] - x[1], x[0] - x[2], x[1] - x[0]);
    const float area = per_x[1] * per_y[2] - per_x[2] * per_y[1];
    if (area == 0) continue;
    for (float row = std::ceil(y.minCoeff()); row <= y.maxCoeff(); ++row)
      for (float column = std::ceil(x.minCoeff()); column <= x.maxCoeff(); ++column) {
        const Eigen::Array3f weights =
            Eigen::Array3f(1, 0, 0) + (per_x * (column - x[0]) + per_y * (row - y[0])) / area;
        const Index pixel = static_cast<Index>(row) * depths.cols() + static_cast<Index>(column);
        if (weights.minCoeff() < -1e-4F || (weights * depth).sum() < depths.data()[pixel]) continue;
        Index nearest = 0;
        weights.maxCoeff(&nearest);
        depths.data()[pixel] = (weights * depth).sum();
        chart.voxels.data()[pixel] = static_cast<std::int32_t>(view.hemisphere->voxels[corners[nearest]]);
        chart.shade.data()[pixel] = static_cast<std::uint8_t>(std::lround((weights * shade).sum()));
      }
  }
}

/// In a grid of equal cells, at one scale.
Chart drawn_views(Chart::Kind kind, std::span<const View> views, Index columns) {
  constexpr float margin = 8;
  Eigen::Vector3f largest = Eigen::Vector3f::Constant(1e-6F);
  for (const View& view : views)
    largest = largest.cwiseMax(extent_of(view.points, view.hemisphere->shown).sizes());
  const auto widest = static_cast<float>(chart_width / static_cast<double>(columns));
  const float scale = std::min((widest - 2 * margin) / largest.x(), 700 / largest.y());
  const Index width = std::lround(scale * largest.x() + 2 * margin);
  const Index height = std::lround(scale * largest.y() + note_room + margin);
  Chart chart = Chart::blank(kind, divide_up(std::ssize(views), columns) * height, columns * width);
  chart.pixel_mm = kind == Chart::Kind::flat_map ? 1 / scale : not_a_number;
  MatrixF depths = MatrixF::Constant(chart.voxels.rows(), chart.voxels.cols(), -1e30F);
  for (Index at = 0; at < std::ssize(views); ++at) {
    const View& view = views[at];
    const Index row = at / columns;
    const auto centre = static_cast<float>(at % columns * width) + static_cast<float>(width) / 2;
    const auto top = static_cast<float>(static_cast<double>(row * height) + note_room);
    MatrixF points =
        view.points.rowwise() - extent_of(view.points, view.hemisphere->shown).center().transpose();
    points.col(0) = centre + scale * points.col(0).array();
    points.col(1) = top + scale * (largest.y() / 2 - points.col(1).array());
    rasterise(view, points, chart, depths);
    if (!view.title.empty()) chart.notes.push_back({view.title, centre, top});
  }
  return chart;
}

/// The planes in which a mask is cut, along the scanner's axes.
struct Slicing {
  explicit Slicing(const Mask& mask)
      : thickness(mask.grid.affine.topLeftCorner<3, 3>().cwiseAbs().rowwise().maxCoeff()) {
    for (const Index offset : mask.offsets) box.extend(mask.grid.millimetres_of(mask.grid.ijk_of(offset)));
    sizes = box.sizes() + thickness;
    if (3 * sizes.minCoeff() < sizes.z()) sizes.minCoeff(&normal);
    across = normal == 0 ? 1 : 0;
    up = normal == 2 ? 1 : 2;
    const Index layers = std::lround(sizes[normal] / thickness[normal]);
    const Index stride = divide_up(layers, 24);
    for (Index layer = (layers - 1) % stride / 2; layer < layers; layer += stride)
      positions.push_back(box.min()[normal] + static_cast<double>(layer) * thickness[normal]);
  }

  Eigen::Vector3d thickness;
  Eigen::AlignedBox3d box;  ///< Of the voxels' centres.
  Eigen::Vector3d sizes;
  Index normal = 2;
  Index across = 0;
  Index up = 1;
  std::vector<double> positions;
};

void draw_slice(const Mask& mask, const std::vector<Index>& numbers, const Slicing& slicing, double position,
                double pixel_mm, Eigen::Ref<MatrixOf<std::int32_t>> tile) {
  const Eigen::Matrix4d to_indices = mask.grid.affine.inverse();
  Eigen::Vector4d corner = (slicing.box.min() - slicing.thickness / 2).homogeneous();
  corner[slicing.normal] = position;
  corner[slicing.up] += slicing.sizes[slicing.up];
  const Eigen::Vector4d origin = to_indices * corner;
  for (Index row = 0; row < tile.rows(); ++row)
    for (Index column = 0; column < tile.cols(); ++column) {
      const Eigen::Vector4d at =
          origin + pixel_mm * ((static_cast<double>(column) + 0.5) * to_indices.col(slicing.across) -
                               (static_cast<double>(row) + 0.5) * to_indices.col(slicing.up));
      const Ijk nearest{std::llround(at[0]), std::llround(at[1]), std::llround(at[2])};
      if (mask.grid.contains(nearest) && numbers[mask.grid.offset_of(nearest)] != no_voxel)
        tile(row, column) = static_cast<std::int32_t>(numbers[mask.grid.offset_of(nearest)]);
    }
}

}  // namespace

Chart Chart::blank(Kind kind, Index rows, Index columns) {
  return {kind, MatrixOf<std::int32_t>::Constant(rows, columns, background),
          MatrixOf<std::uint8_t>::Constant(rows, columns, gyrus)};
}

void Chart::add_region(std::string name, std::span<const Index> its_voxels) {
  std::vector<bool> inside(std::max(voxels.maxCoeff() + 1, 0));
  for (const Index voxel : its_voxels)
    if (voxel < std::ssize(inside)) inside[voxel] = true;
  Region& region = regions.emplace_back(Region{std::move(name), {}});
  for (std::int32_t pixel = 0; pixel < voxels.size(); ++pixel)
    if (voxels.data()[pixel] >= 0 && inside[voxels.data()[pixel]]) region.pixels.push_back(pixel);
}

Chart chart_of(std::vector<Hemisphere> hemispheres) {
  std::ranges::stable_sort(hemispheres, {}, &Hemisphere::side);
  const bool flat = std::ranges::all_of(hemispheres, is_flat, &Hemisphere::shown);
  std::vector<View> views;
  for (const Hemisphere& hemisphere : hemispheres)
    flat ? views.push_back(flat_view(hemisphere)) : add_folded_views(hemisphere, views);
  return flat ? drawn_views(Chart::Kind::flat_map, views, std::ssize(views))
              : drawn_views(Chart::Kind::surface, views, 3);
}

Chart chart_of(const Mask& mask) {
  constexpr Index gap = 24;
  const Slicing slicing(mask);
  const Index slices = std::ssize(slicing.positions);
  const Index columns = divide_up(slices, divide_up(slices, 6));
  const double room = chart_width / static_cast<double>(std::max<Index>(columns, 2)) - gap;
  const double pixel_mm = std::max(slicing.sizes[slicing.across], slicing.sizes[slicing.up] / 1.3) / room;
  const Index width = std::lround(slicing.sizes[slicing.across] / pixel_mm);
  const Index height = std::lround(slicing.sizes[slicing.up] / pixel_mm);
  const Index row_height = height + std::lround(note_room);
  Chart chart =
      Chart::blank(Chart::Kind::slices, divide_up(slices, columns) * row_height, columns * (width + gap));
  chart.pixel_mm = pixel_mm;
  const std::vector<Index> numbers = voxel_numbers(mask);
  for (Index slice = 0; slice < slices; ++slice) {
    const Index left = slice % columns * (width + gap) + gap / 2;
    const Index top = (slice / columns + 1) * row_height - height;
    draw_slice(mask, numbers, slicing, slicing.positions[slice], pixel_mm,
               chart.voxels.block(top, left, height, width));
    const auto note = [&](std::string text, double fraction) {
      chart.notes.push_back({std::move(text),
                             static_cast<double>(left) + fraction * static_cast<double>(width),
                             static_cast<double>(top)});
    };
    const long position = std::lround(slicing.positions[slice]);
    note(fmt::format("{} = {}{}", "xyz"[slicing.normal], position < 0 ? "−" : "", std::abs(position)), 0.5);
    if (slice % columns > 0) continue;
    note(slicing.normal == 0 ? "P" : "L", 0);
    note(slicing.normal == 0 ? "A" : "R", 1);
  }
  return chart;
}

}  // namespace semcortex::brain
