#include "vision/tiling.hpp"

#include <algorithm>

namespace semcortex::vision {
namespace {

constexpr int leading_axes = 32;
using Point = Eigen::Matrix<float, 1, leading_axes>;

struct Placed {
  float position = 0;
  Index row = 0;
};

Point point_at(ConstMatrixRefF points, const Placed& placed) {
  return points.row(placed.row).head<leading_axes>();
}

/// The direction of widest spread, roughly: a few power iterations on a thinned sample.
Point widest_direction(ConstMatrixRefF points, std::span<const Placed> members) {
  const std::size_t stride = members.size() / 256 + 1;
  Point centre = Point::Zero();
  float count = 0;
  for (std::size_t at = 0; at < members.size(); at += stride, ++count)
    centre += point_at(points, members[at]);
  centre /= count;
  Point direction = point_at(points, members.front()) - centre;
  for (int iteration = 0; iteration < 5; ++iteration) {
    Point next = Point::Zero();
    for (std::size_t at = 0; at < members.size(); at += stride) {
      const Point offset = point_at(points, members[at]) - centre;
      next += offset.dot(direction) * offset;
    }
    direction = next.stableNormalized();
  }
  return direction;
}

}  // namespace

std::vector<Index> order_by_nearness(ConstMatrixRefF points, Index run) {
  std::vector<Placed> placed(points.rows());
  for (Index row = 0; row < points.rows(); ++row) placed[row].row = row;
  std::vector<std::span<Placed>> unsplit{placed};
  while (!unsplit.empty()) {
    const std::span<Placed> members = unsplit.back();
    unsplit.pop_back();
    if (std::ssize(members) <= run) continue;
    const Point direction = widest_direction(points, members);
    for (Placed& member : members) member.position = point_at(points, member).dot(direction);
    const Index half = round_up(std::ssize(members) / 2, run);
    std::ranges::nth_element(members, members.begin() + half, {}, &Placed::position);
    unsplit.insert(unsplit.end(), {members.first(half), members.subspan(half)});
  }
  std::vector<Index> order(placed.size());
  std::ranges::transform(placed, order.begin(), &Placed::row);
  return order;
}

}  // namespace semcortex::vision
