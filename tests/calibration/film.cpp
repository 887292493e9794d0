#include "film.hpp"

#include <cmath>

#include "semcortex/encoding/preprocessing.hpp"
#include "semcortex/numeric/products.hpp"
#include "simulated.hpp"

namespace semcortex::calibration {

MatrixF scanner_noise(Index samples, Index side, Colour colour, Random& random) {
  Matrix noise = autocorrelated(smooth_noise(samples, {side}, random), colour.persistence);
  if (colour.white_share > 0)
    noise += std::sqrt(colour.white_share / (1 - colour.white_share)) * smooth_noise(samples, {side}, random);
  MatrixF responses = noise.cast<float>();
  encoding::z_score(responses);
  return responses;
}

Film::Film(Index samples, Index test_samples, Random& random, Index feature_count)
    : runs{{0, 0, samples}}, test_runs{{0, 0, test_samples}} {
  Matrix mixing = white_noise(feature_count, feature_count, random);
  for (Index source = 0; source < feature_count; ++source)
    mixing.row(source) /= static_cast<double>(2 + source);
  const auto shown = [&](Index rows) {
    return numeric::product(autocorrelated(white_noise(rows, feature_count, random), 0.8), mixing);
  };
  features = shown(samples);
  const std::array spaces{encoding::FeatureSpace{"film", {}, features, shown(test_samples)}};
  design = encoding::make_design(spaces, delays, runs, test_runs);
}

}  // namespace semcortex::calibration
