#include "semcortex/vision/nearest.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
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

/// Row `rows[i]` of the projection becomes lane i, which is called `names[i]`.
Tile tile_of(const Projection& projection, std::span<const Index> rows, std::span<const Index> names,
             Index step_count) {
  Tile tile{};
  tile.offsets.fill(std::numeric_limits<std::int32_t>::min());
  tile.words.fill(no_word);
  for (Index lane = 0; lane < std::ssize(rows); ++lane) {
    tile.words[lane] = static_cast<Word>(names[lane]);
    tile.offsets[lane] = -safe_half_square(projection.squared_lengths[rows[lane]], step_count);
    const auto steps = steps_of(projection, rows[lane], step_count, -1);
    for (Index step = 0; step < step_count; ++step)
      for (Index pair = 0; pair < pairs_per_step; ++pair) tile.steps[step][pair][lane] = steps[step][pair];
  }
  return tile;
}

/// As many tiles as a tile has lanes, and an overview whose "words" are those tiles' means.
struct TableRows {
  std::array<Tile, tile_width> tiles;
  Tile overview;
};
static_assert(NearestWords::most_words_in_part == tile_width * tile_width);

TableRows table_rows(Index part, const Projection& projection, std::span<const Index> rows,
                     std::span<const Index> words, Index step_count) {
  const Index count = divide_up(std::ssize(rows), tile_width);
  Projection means{MatrixF::Zero(count, projection.coordinates.cols()), std::vector<double>(count)};
  std::vector<Index> tile_numbers;
  TableRows table{};
  for (Index tile = 0; tile < count; ++tile) {
    const Block lanes = block_at(tile, tile_width, std::ssize(rows));
    const auto members = rows.subspan(lanes.first, lanes.count);
    table.tiles[tile] = tile_of(projection, members, words.subspan(lanes.first, lanes.count), step_count);
    tile_numbers.push_back(part * tile_width + tile);
    const float share = 1 / static_cast<float>(lanes.count);
    for (const Index row : members) {
      means.coordinates.row(tile) += share * projection.coordinates.row(row);
      means.squared_lengths[tile] += share * projection.squared_lengths[row];
    }
  }
  table.overview = tile_of(means, sequence(count), tile_numbers, 1);
  return table;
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
  Tables(Codebook words, PrincipalAxes principal, std::vector<Index> grouped)
      : codebook(std::move(words)), axes(std::move(principal)), order(std::move(grouped)) {
    tiles.reserve(divide_up(std::ssize(order), tile_width));
  }

  [[nodiscard]] std::span<const Index> words_of_part(Index part) const {
    const Block places = block_at(part, most_words_in_part, std::ssize(order));
    return std::span(order).subspan(places.first, places.count);
  }

  void append(const TableRows& part) {
    const Index count = divide_up(std::ssize(words_of_part(std::ssize(overview))), tile_width);
    tiles.insert(tiles.end(), part.tiles.begin(), part.tiles.begin() + count);
    overview.push_back(part.overview);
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
  std::vector<Index> order;  // Of the words in the tiles.
  std::vector<Tile> tiles;
  std::vector<Tile> overview;
};

NearestWords::NearestWords(Codebook codebook) {
  ensure(!codebook.empty(), "a codeword");
  const PrincipalAxes axes = principal_axes(codebook);
  const Projection projection = project(axes, codebook);
  const auto tables = std::make_shared<Tables>(std::move(codebook), axes,
                                               order_by_nearness(projection.coordinates, tile_width));
  tables_ = tables;
  for (Index part = 0; part < parts(); ++part)
    tables->append(table_rows(part, projection, words_of_part(part), words_of_part(part), axes.steps));
}

const Index NearestWords::bytes_of_part = sizeof(TableRows);

Index NearestWords::parts() const { return divide_up(std::ssize(codebook()), most_words_in_part); }

std::span<const Index> NearestWords::words_of_part(Index part) const { return tables_->words_of_part(part); }

void NearestWords::prepare_part(Index part, Descriptors codewords, std::span<std::uint8_t> prepared) const {
  const TableRows table = table_rows(part, project(tables_->axes, codewords), sequence(std::ssize(codewords)),
                                     words_of_part(part), tables_->axes.steps);
  std::memcpy(prepared.data(), &table, sizeof(table));
}

NearestWords NearestWords::from_parts(Descriptors codewords, std::span<const std::uint8_t> prepared) const {
  const auto tables = std::make_shared<Tables>(Codebook(codewords.size()), tables_->axes, tables_->order);
  for (std::size_t place = 0; place < codewords.size(); ++place)
    tables->codebook[tables->order[place]] = codewords[place];
  const auto table = std::make_unique<TableRows>();
  for (Index part = 0; part < parts(); ++part) {
    std::memcpy(table.get(), &prepared[part * bytes_of_part], sizeof(TableRows));
    tables->append(*table);
  }
  return NearestWords(tables);
}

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
