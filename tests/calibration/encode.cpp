#include <cmath>

#include "film.hpp"
#include "rates.hpp"
#include "semcortex/encoding/model.hpp"
#include "semcortex/encoding/prediction.hpp"
#include "semcortex/encoding/preprocessing.hpp"
#include "semcortex/semantic/identification.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::calibration {
namespace {

Trial held_out_prediction(std::string null, Index test_samples, Colour colour) {
  return {std::move(null), [=](Random& random, Outcomes& outcomes) {
            constexpr Index side = 4;
            const Film film(150, test_samples, random);
            const MatrixF weights = encoding::Ridge(film.design.train)
                                        .weights(scanner_noise(150, side, colour, random),
                                                 std::vector(side * side, Film::penalty));
            const std::array repeats{scanner_noise(test_samples, side, colour, random),
                                     scanner_noise(test_samples, side, colour, random)};
            const encoding::TestResponses test = encoding::average_repeats(repeats, film.test_runs);
            const Vector p = encoding::BlockShuffles(test_samples, 999, random.bits())
                                 .p_values(encoding::TestPredictor(film.design).parts(weights)[0], test.mean)
                                 .cast<double>();
            outcomes.add_p("`p`", p[0]);
            outcomes.add_p("any `q`", stats::fdr_q(values_of(p)).minCoeff());
            outcomes.add("`r_corrected` is given", !std::isnan(test.reliable_ceiling[0]));
          }};
}

void identification(Random& random, Outcomes& outcomes) {
  const Film film(150, 60, random);
  const MatrixF responses = scanner_noise(210, 6, {}, random).transpose();
  const semantic::Windows windows(film.test_runs, 9, 1);
  const Matrix likelihoods = semantic::test_log_likelihoods(film.design, encoding::rounded(responses),
                                                            Vector::Constant(36, Film::penalty), 12);
  outcomes.add("`accuracy`, against `chance`", windows.accuracy(windows.summed(likelihoods)), Role::standard,
               windows.chance());
}

}  // namespace

std::vector<Trial> encode_trials() {
  return {held_out_prediction("AR(1) noise of 0.5", 270, {0.5}),
          held_out_prediction("AR(1) noise of 0.9", 270, {0.9}),
          held_out_prediction("slow and white noise", 270, {0.9, 0.5}),
          held_out_prediction("slow and white noise, 80 samples", 80, {0.9, 0.5})};
}

std::vector<Trial> identify_trials() { return {{"AR(1) noise of 0.5", identification}}; }

}  // namespace semcortex::calibration
