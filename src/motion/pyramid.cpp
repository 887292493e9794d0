#include "semcortex/motion/pyramid.hpp"

#include <fmt/format.h>

#include "motion/kernels.hpp"

namespace semcortex::motion {
namespace {

/// Adds the filters of one of the eight directions, which are counted anticlockwise from leftwards.
void add_direction(std::vector<Filter>& filters, const Filter& place, Index direction) {
  const Index orientation = direction % orientation_count;
  const bool rightwards_or_up = direction >= orientation_count;
  for (Index rate = rightwards_or_up ? 1 : 0; rate < std::ssize(temporal_frequencies_hz); ++rate) {
    Filter filter = place;
    filter.hertz = temporal_frequencies_hz[rate];
    filter.direction_degrees =
        45.0 * static_cast<double>(orientation) + (rightwards_or_up || rate == 0 ? 0 : 180);
    filter.kind = kind_of(orientation, rate, rightwards_or_up);
    filters.push_back(filter);
    if (direction > 0) continue;
    filter.cycles_per_image = filter.direction_degrees = 0;
    filter.kind = plain_kind_of(rate);
    filters.push_back(filter);
  }
}

}  // namespace

double Scale::sigma() const { return std::min(0.3, 0.6 / cycles_per_image); }

double Scale::centre(Index place) const {
  return 0.5 + sigma() * spacing_in_sigmas * static_cast<double>(2 * place + 1 - grid_side) / 2;
}

Pyramid pyramid_2139() { return {{1.5, 1, 4}, {3, 1, 4}, {6, 1, 4}, {12, 3, 4}, {24, 9, 4}}; }
Pyramid pyramid_6555() { return {{2, 1, 3.5}, {4, 1, 3.5}, {8, 3, 3.5}, {16, 7, 3.5}, {32, 15, 3.5}}; }

std::vector<Filter> filters_of(const Pyramid& pyramid) {
  std::vector<Filter> filters;
  for (const Scale& scale : pyramid) {
    const Index first_position = std::ssize(filters) / filters_per_position;
    for (Index direction = 0; direction < 2 * orientation_count; ++direction)
      for (Index cell = 0; cell < scale.grid_side * scale.grid_side; ++cell) {
        const Filter place{.x = scale.centre(cell / scale.grid_side),
                           .y = scale.centre(cell % scale.grid_side),
                           .sigma = scale.sigma(),
                           .cycles_per_image = scale.cycles_per_image,
                           .position = first_position + cell};
        add_direction(filters, place, direction);
      }
  }
  return filters;
}

std::string name_of(const Filter& filter) {
  return fmt::format("x{:.3g}_y{:.3g}_sigma{:.3g}_sf{:g}_tf{:g}_dir{:g}", filter.x, filter.y, filter.sigma,
                     filter.cycles_per_image, filter.hertz, filter.direction_degrees);
}

}  // namespace semcortex::motion
