#include "semcortex/vision/nearest.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "semcortex/core/error.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"
#include "vision/nearest_kernel.hpp"
#include "vision/tiling.hpp"

namespace semcortex::vision {

struct PrincipalAxes {
  Descriptor centre{};
  Index steps = 0;
  MatrixF directions;  // descriptor_length x axes, orthogonal and of length coordinate_scale.
};

namespace {

/// More than the worst relative error that single precision can leave in a squared length on the axes.
constexpr double precision_margin = 6e-4;

/// Descriptors on the axes.
struct Projection {
  MatrixF coordinates;
  std::vector<double> squared_lengths;  // Of the whole centred and scaled descriptor.
};

/// With few codewords, measuring more axes costs more than the distances that it saves.
Index steps_for(Index words) {
  if (words < 512) return 3;
  return words < 4096 ? 4 : most_steps;
}

Descriptor mean_of(Descriptors descriptors) {
  std::array<Index, descriptor_length> sums{};
  for (const Descriptor& descriptor : descriptors)
    std::ranges::transform(sums, descriptor, sums.begin(), std::plus<>());
  Descriptor mean{};
  std::ranges::transform(sums, mean.begin(), [&](Index sum) { return sum / std::ssize(descriptors); });
  return mean;
}

PrincipalAxes principal_axes(Descriptors codebook) {
  PrincipalAxes axes{mean_of(codebook), steps_for(std::ssize(codebook)), {}};
  const Index stride = divide_up(std::ssize(codebook), 8192);
  MatrixF sample(std::ssize(codebook) / stride, descriptor_length);
  for (Index row = 0; row < sample.rows(); ++row)
    centred(codebook[row * stride], axes.centre, &sample(row, 0));
  const Matrix scatter = numeric::product(sample, sample, {.transpose_a = true}).cast<double>();
  const Matrix leading = numeric::symmetric_spectrum(scatter).vectors.topRows(axes.steps * axes_per_step);
  axes.directions = (coordinate_scale * leading.transpose()).cast<float>();
  return axes;
}

Projection project(const PrincipalAxes& axes, Descriptors descriptors) {
  const Index count = std::ssize(descriptors);
  const Index width = axes.directions.cols();
  // round_step reads one pair beyond the last axis.
  Projection projection{MatrixF::Zero(count, width + 2), std::vector<double>(count)};
  MatrixF rows(std::min(count, queries_at_once), descriptor_length);
  for (Index first = 0; first < count; first += queries_at_once) {
    const Index size = std::min(queries_at_once, count - first);
    for (Index row = 0; row < size; ++row)
      projection.squared_lengths[first + row] =
          coordinate_scale * coordinate_scale * centred(descriptors[first + row], axes.centre, &rows(row, 0));
    numeric::multiply(rows.topRows(size), axes.directions,
                      projection.coordinates.block(first, 0, size, width));
  }
  return projection;
}

/// Half the squared length, less this vector's share of all that rounding can take from a dot product.
std::int32_t safe_half_square(double squared_length, Index steps) {
  const double rounding = 0.5 * std::sqrt(static_cast<double>(steps * axes_per_step));
  const double allowance =
      rounding * std::sqrt(squared_length) + rounding * rounding + precision_margin * squared_length;
  return static_cast<std::int32_t>(squared_length / 2 - allowance) - 1;
}

/// The lengths left over are rounded up, which keeps the bound a bound. `sign` is -1 for a codeword, so that
/// the second half of a step's last pair takes the previous step's product of lengths away.
std::array<Step, most_steps> steps_of(const Projection& projection, Index row, Index count, int sign) {
  std::array<Step, most_steps> steps{};
  double left = projection.squared_lengths[row] * (1 + precision_margin);
  int previous = 0;
  for (Index step = 0; step < count; ++step) {
    left -= round_step(&projection.coordinates(row, step * axes_per_step), steps[step]);
    const int length = static_cast<int>(std::sqrt(std::max(left, 0.0))) + 1;
    steps[step].back() = {static_cast<std::int16_t>(length), static_cast<std::int16_t>(sign * previous)};
    previous = length;
  }
  return steps;
}

std::vector<Tile> tiles_of(const Projection& projection, std::span<const Index> order, Index step_count) {
  Tile empty{};
  empty.offsets.fill(std::numeric_limits<std::int32_t>::min());
  empty.words.fill(no_word);
  std::vector<Tile> tiles(divide_up(std::ssize(order), tile_width), empty);
  for (Index place = 0; place < std::ssize(order); ++place) {
    Tile& tile = tiles[place / tile_width];
    const Index lane = place % tile_width;
    tile.words[lane] = static_cast<Word>(order[place]);
    tile.offsets[lane] = -safe_half_square(projection.squared_lengths[order[place]], step_count);
    const auto steps = steps_of(projection, order[place], step_count, -1);
    for (Index step = 0; step < step_count; ++step)
      for (Index pair = 0; pair < pairs_per_step; ++pair) tile.steps[step][pair][lane] = steps[step][pair];
  }
  return tiles;
}

/// The mean of each tile, with its members' mean length.
Projection tile_means(const Projection& words, std::span<const Index> order) {
  const Index count = divide_up(std::ssize(order), tile_width);
  Projection means{MatrixF::Zero(count, words.coordinates.cols()), std::vector<double>(count)};
  for (Index tile = 0; tile < count; ++tile) {
    const Block members = block_at(tile, tile_width, std::ssize(order));
    const float share = 1 / static_cast<float>(members.count);
    for (const Index word : order.subspan(members.first, members.count)) {
      means.coordinates.row(tile) += share * words.coordinates.row(word);
      means.squared_lengths[tile] += share * words.squared_lengths[word];
    }
  }
  return means;
}

void fill_batch(const PrincipalAxes& axes, Descriptors descriptors, QueryBatch& batch) {
  const Projection projection = project(axes, descriptors);
  batch.descriptors = descriptors;
  batch.steps = axes.steps;
  for (Index query = 0; query < std::ssize(descriptors); ++query) {
    batch.offsets[query] = safe_half_square(projection.squared_lengths[query], axes.steps);
    const auto steps = steps_of(projection, query, axes.steps, 1);
    for (Index step = 0; step < axes.steps; ++step) batch.coordinates[step][query] = steps[step];
  }
}

}  // namespace

struct NearestWords::Tables {
  Tables(Codebook words, PrincipalAxes principal) : codebook(std::move(words)), axes(std::move(principal)) {
    const Projection projection = project(axes, codebook);
    const std::vector<Index> order = order_by_nearness(projection.coordinates, tile_width);
    tiles = tiles_of(projection, order, axes.steps);
    overview = tiles_of(tile_means(projection, order), sequence(std::ssize(tiles)), 1);
  }

  /// The better the first match, the more the bounds rule out.
  void match_in_nearest_tile(const QueryBatch& batch, Match* matches) const {
    std::array<Word, queries_at_once> nearest{};
    most_promising(batch, overview, nearest.data());
    for (std::size_t query = 0; query < batch.descriptors.size(); ++query)
      match_candidates(batch.descriptors.subspan(query, 1), codebook, tiles[nearest[query]].words.data(),
                       tile_width, matches + query);
  }

  Codebook codebook;
  PrincipalAxes axes;
  std::vector<Tile> tiles;
  std::vector<Tile> overview;  // Its "words" are the numbers of tiles.
};

NearestWords::NearestWords(Codebook codebook) {
  ensure(!codebook.empty(), "a codeword");
  PrincipalAxes axes = principal_axes(codebook);
  tables_ = std::make_shared<Tables>(std::move(codebook), std::move(axes));
}

NearestWords::NearestWords(Codebook codebook, const NearestWords& earlier)
    : tables_(std::make_shared<Tables>(std::move(codebook), earlier.tables_->axes)) {}

const Codebook& NearestWords::codebook() const { return tables_->codebook; }

std::vector<Match> NearestWords::find(Descriptors descriptors, std::span<const Word> guesses) const {
  std::vector<Match> matches(descriptors.size());
  const auto batch = std::make_unique<QueryBatch>();
  for (Index first = 0; first < std::ssize(descriptors); first += queries_at_once) {
    const Index count = std::min(queries_at_once, std::ssize(descriptors) - first);
    fill_batch(tables_->axes, descriptors.subspan(first, count), *batch);
    if (guesses.empty()) {
      tables_->match_in_nearest_tile(*batch, &matches[first]);
    } else {
      match_candidates(batch->descriptors, codebook(), &guesses[first], 1, &matches[first]);
    }
    improve_matches(*batch, tables_->tiles, codebook(), &matches[first]);
  }
  return matches;
}

}  // namespace semcortex::vision
