#include "semcortex/simulation/cortex.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "semcortex/core/random.hpp"
#include "semcortex/encoding/design.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::simulation {
namespace {

constexpr float vertex_spacing_mm = 2;
constexpr std::array dimension_themes{"travel.v.01", "person.n.01", "structure.n.01", "animal.n.01"};
constexpr std::array dimension_strengths{0.42, 0.38, 0.34, 0.30};
constexpr double own_strength = 0.45;

Vector normal_draws(Random& random, Index count) {
  Vector draws(count);
  for (double& draw : draws) draw = random.normal();
  return draws;
}

/// The response comes 4, 6 and 8 s after the stimulus.
MatrixF after_haemodynamics(const MovieFeatures& movie, const MovieFeatures& training) {
  Matrix shown(movie.categories.rows(), movie.categories.cols() + 1);
  shown << movie.categories.rowwise() - training.categories.colwise().mean(),
      movie.motion.array() - training.motion.mean();
  return (0.35 * encoding::delayed(shown, movie.runs, 2) + 0.45 * encoding::delayed(shown, movie.runs, 3) +
          0.2 * encoding::delayed(shown, movie.runs, 4))
      .cast<float>();
}

/// Rows that turn independent draws into weights whose time course has variance 1, and has the given
/// shares of it along the stimuli's principal components.
Matrix weights_from_draws(const numeric::Spectrum& stimuli, const Eigen::ArrayXd& shares) {
  const Vector scale = (shares / shares.sum() / stimuli.values.array().max(1e-9)).sqrt();
  return scale.asDiagonal() * stimuli.vectors;
}

/// Each is half one broad category, and half a random mixture of the well-sampled ones.
Matrix plant_dimensions(const Movies& movies, const Matrix& covariance, const numeric::Spectrum& stimuli,
                        Random random) {
  const Eigen::ArrayXd values = stimuli.values.cwiseMax(0);
  const Matrix mixing = weights_from_draws(stimuli, (values / (values + values[15])).cube());
  Matrix dimensions(planted_dimensions, covariance.cols());
  for (Index row = 0; row < planted_dimensions; ++row) {
    const Index theme = movies.categories.at(dimension_themes.at(row));
    dimensions.row(row) = normal_draws(random, mixing.rows()).transpose() * mixing;
    dimensions(row, theme) += 1 / std::sqrt(covariance(theme, theme));
  }
  const Matrix factor = numeric::cholesky_factor(
      numeric::product(numeric::product(dimensions, covariance), dimensions, {.transpose_b = true}));
  return factor.triangularView<Eigen::Lower>().solve(dimensions);
}

/// A sum of plane waves 25 to 60 mm long, with mean 0 and variance 1 over the sheet.
Vector smooth_field(const brain::Mesh& mesh, Random random) {
  constexpr double turn = 2 * std::numbers::pi;
  Eigen::ArrayXd field = Eigen::ArrayXd::Zero(mesh.vertex_count());
  const Eigen::ArrayXd x = mesh.vertices.col(0).cast<double>();
  const Eigen::ArrayXd y = mesh.vertices.col(1).cast<double>();
  for (int wave = 0; wave < 12; ++wave) {
    const double direction = turn * random.uniform();
    const double frequency = turn / (25 + 35 * random.uniform());
    field +=
        (frequency * (std::cos(direction) * x + std::sin(direction) * y) + turn * random.uniform()).cos();
  }
  field -= field.mean();
  return field / std::sqrt(field.square().mean());
}

void add_autocorrelated_noise(std::span<float> series, Random random) {
  const double persistence = 0.2 + 0.3 * random.uniform();
  const double fresh = std::sqrt(1 - persistence * persistence);
  double noise = random.normal();
  for (float& value : series) {
    noise = persistence * noise + fresh * random.normal();
    value += static_cast<float>(noise);
  }
}

}  // namespace

Cortex::Cortex(const Movies& movies, Index side, Index test_repeats, std::uint64_t seed)
    : seed_(seed),
      side_(side),
      test_repeats_(test_repeats),
      mesh_(brain::flat_sheet(side, side, vertex_spacing_mm)),
      train_(after_haemodynamics(movies.train, movies.train)),
      test_(after_haemodynamics(movies.test, movies.train)) {
  const Matrix centred = movies.train.categories.rowwise() - movies.train.categories.colwise().mean();
  const Matrix covariance = numeric::gram_of_columns(centred) / static_cast<double>(centred.rows());
  const numeric::Spectrum stimuli = numeric::symmetric_spectrum(covariance);
  dimensions_ = plant_dimensions(movies, covariance, stimuli, Random(seed, "planted dimensions"));
  // Spread evenly, as noise is, so that the voxels' own weights add no direction that subjects share.
  const Eigen::ArrayXd values = stimuli.values.cwiseMax(0);
  own_weights_ = weights_from_draws(stimuli, values / (values + values[values.size() / 4])).cast<float>();
}

PlantedMaps Cortex::maps(Index subject) const {
  const auto field = [&](Index index) -> Vector {
    return 0.8 * smooth_field(mesh_, Random(seed_, "shared map", index)) +
           0.6 * smooth_field(mesh_, Random(seed_, "own map", subject * planted_dimensions + index));
  };
  // From left to right: voxels that follow motion, those that follow categories, and silent ones.
  const Eigen::ArrayXd across =
      mesh_.vertices.col(0).cast<double>() / (vertex_spacing_mm * static_cast<double>(side_ - 1));
  PlantedMaps maps{Matrix(mesh_.vertex_count(), planted_dimensions),
                   (10 * (across - 0.1).min(0.85 - across)).max(0).min(1),
                   (10 * (0.2 - across)).max(0).min(1)};
  for (Index index = 0; index < planted_dimensions; ++index)
    maps.coordinates.col(index) =
        dimension_strengths.at(index) * field(index).cwiseProduct(maps.semantic_gain);
  return maps;
}

MatrixF Cortex::weights(Index subject, const Block& voxels) const {
  const PlantedMaps planted = maps(subject);
  MatrixF draws(voxels.count, own_weights_.rows());
  for (Index voxel = voxels.first; voxel < voxels.end(); ++voxel) {
    Random random(seed_, "own weights", subject * mesh_.vertex_count() + voxel);
    draws.row(voxel - voxels.first) =
        (own_strength * planted.semantic_gain[voxel] * normal_draws(random, draws.cols())).cast<float>();
  }
  const Matrix shared = numeric::product(encoding::rows_in(planted.coordinates, voxels), dimensions_);
  MatrixF all(voxels.count, train_.cols());
  all << shared.cast<float>() + numeric::product(draws, own_weights_),
      (2 / motion_unit * encoding::rows_in(planted.motion_gain, voxels)).cast<float>();
  return all;
}

MatrixF Cortex::responses(Index subject, const Block& voxels) const {
  const MatrixF planted = weights(subject, voxels);
  MatrixF series(voxels.count, stored_rows());
  series << numeric::product(planted, train_, {.transpose_b = true}),
      numeric::product(planted, test_, {.transpose_b = true}).replicate(1, test_repeats_);
  for (Index row = 0; row < voxels.count; ++row)
    add_autocorrelated_noise(
        row_of(series, row),
        Random(seed_, "voxel noise", subject * mesh_.vertex_count() + voxels.first + row));
  return series;
}

}  // namespace semcortex::simulation
