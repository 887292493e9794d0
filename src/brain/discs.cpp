#include "semcortex/brain/discs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <utility>

namespace semcortex::brain {
namespace {

constexpr std::int32_t not_listed = -1;
constexpr double unreached = std::numeric_limits<double>::infinity();

/// The distance to corner c by a straight path through the side ab, if there is one. The triangle is laid in
/// a plane with a at the origin and b on the x axis, and the source where the distances to a and b put it.
double distance_through_side(double to_a, double to_b, double ab, double ac, double bc) {
  const double source_x = (to_a * to_a - to_b * to_b + ab * ab) / (2 * ab);
  const double source_depth = std::sqrt(to_a * to_a - source_x * source_x);
  const double c_x = (ac * ac - bc * bc + ab * ab) / (2 * ab);
  const double c_height = std::sqrt(ac * ac - c_x * c_x);
  const double crossing = source_x + (c_x - source_x) * source_depth / (source_depth + c_height);
  if (!(crossing > 0 && crossing < ab)) return unreached;  // Also when the lengths make no triangle.
  return std::sqrt(std::pow(c_x - source_x, 2) + std::pow(source_depth + c_height, 2));
}

/// Dijkstra's search, with paths across triangles too: along edges alone, they are up to 41% too long.
class Front {
 public:
  /// `distances` are all `unreached`, and are left so: filling them afresh would cost more than a disc does.
  Front(const Mesh& mesh, std::int32_t source, double limit_mm, std::span<double> distances)
      : mesh_(&mesh), limit_mm_(limit_mm), distances_(distances) {
    offer(source, 0);
  }

  /// The vertices within the limit.
  Members spread(std::span<const std::vector<std::int32_t>> triangles_at) {
    while (!waiting_.empty()) {
      const auto [distance, vertex] = waiting_.top();
      waiting_.pop();
      if (distance > distances_[vertex]) continue;
      for (const std::int32_t triangle : triangles_at[vertex]) cross(triangle, vertex);
    }
    for (const std::int32_t vertex : touched_) distances_[vertex] = unreached;
    return within_;
  }

 private:
  using Arrival = std::pair<double, std::int32_t>;

  void cross(std::int32_t triangle, std::int32_t a) {
    const auto corners = mesh_->triangles.row(triangle);
    const Index at = std::find(corners.begin(), corners.end(), a) - corners.begin();
    const std::int32_t b = corners[(at + 1) % 3];
    const std::int32_t c = corners[(at + 2) % 3];
    const double ab = length(a, b);
    const double ac = length(a, c);
    const double bc = length(b, c);
    offer(b, distances_[a] + ab);
    offer(c, distances_[a] + ac);
    offer(c, distance_through_side(distances_[a], distances_[b], ab, ac, bc));
    offer(b, distance_through_side(distances_[a], distances_[c], ac, ab, bc));
  }

  void offer(std::int32_t vertex, double distance) {
    constexpr double least_gain = 1e-7;  // Rounding must not send a vertex round again.
    if (distance >= distances_[vertex] * (1 - least_gain)) return;
    if (distance <= limit_mm_) {
      if (distances_[vertex] > limit_mm_) within_.push_back(vertex);
      waiting_.emplace(distance, vertex);
    }
    touched_.push_back(vertex);
    distances_[vertex] = distance;
  }

  [[nodiscard]] double length(std::int32_t from, std::int32_t to) const {
    const auto place = [&](std::int32_t vertex) {
      return mesh_->vertices.row(vertex).head<3>().cast<double>();
    };
    return (place(to) - place(from)).norm();
  }

  const Mesh* mesh_;
  double limit_mm_;
  std::span<double> distances_;
  Members touched_;
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> waiting_;
  Members within_;
};

}  // namespace

Discs::Discs(Mesh mesh, std::span<const Index> vertices, double radius_mm)
    : mesh_(std::move(mesh)),
      radius_mm_(radius_mm),
      vertices_(vertices.begin(), vertices.end()),
      place_of_vertex_(mesh_.vertex_count(), not_listed),
      triangles_at_(mesh_.vertex_count()),
      distances_(mesh_.vertex_count(), unreached) {
  for (std::int32_t place = 0; place < std::ssize(vertices); ++place)
    place_of_vertex_[vertices[place]] = place;
  for (std::int32_t triangle = 0; triangle < mesh_.triangles.rows(); ++triangle)
    for (const std::int32_t corner : mesh_.triangles.row(triangle)) triangles_at_[corner].push_back(triangle);
}

Members Discs::around(Index centre) const {
  Front front(mesh_, static_cast<std::int32_t>(vertices_[centre]), radius_mm_ * (1 + boundary_tolerance),
              distances_);
  Members members = front.spread(triangles_at_);
  for (std::int32_t& member : members) member = place_of_vertex_[member];
  std::erase(members, not_listed);
  std::ranges::sort(members);
  return members;
}

}  // namespace semcortex::brain
