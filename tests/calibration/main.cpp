// `calibrate` lists each command's nulls. `calibrate COMMAND NULL DATA_SETS` counts its tests' false
// positives.
#include <cmath>

#include "rates.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::calibration {

void Outcomes::add(const std::string& test, double positive, Role role, double nominal) {
  auto rate = std::ranges::find(rates_, test, &Rate::test);
  if (rate == rates_.end()) rate = rates_.insert(rate, {test, role, nominal});
  rate->positives += positive;
  ++rate->data_sets;
}

void Outcomes::add_p(const std::string& test, double p, Role role) {
  if (std::isnan(p)) throw std::runtime_error(test + " gave no p");
  add(test, static_cast<float>(p) <= static_cast<float>(alpha) ? 1 : 0, role);
}

namespace {

void print_rates(const std::string& command, const Trial& trial, Index data_sets) {
  constexpr std::array roles{"standard", "paper", "not its null"};
  Outcomes outcomes;
  for (Index data_set = 0; data_set < data_sets; ++data_set) {
    Random random(0, command + trial.null, data_set);
    trial.run(random, outcomes);
  }
  for (const Rate& rate : outcomes.rates())
    fmt::print("{}\t{}\t{}\t{}\t{}\n", rate.test, roles.at(static_cast<int>(rate.role)), rate.nominal,
               rate.positives, rate.data_sets);
}

void calibrate(const std::vector<std::string>& words) {
  const std::vector<std::pair<std::string, std::vector<Trial>>> commands{
      {"rsa", rsa_trials()},
      {"searchlight", searchlight_trials()},
      {"decode", decode_trials()},
      {"encode", encode_trials()},
      {"semantic-space", space_trials()},
      {"identify", identify_trials()},
      {"smoothness", smoothness_trials()}};
  for (const auto& [command, trials] : commands)
    for (const Trial& trial : trials) {
      if (words.empty())
        fmt::print("{}\t{}\n", command, trial.null);
      else if (words[0] == command && words.at(1) == trial.null)
        print_rates(command, trial, std::stoi(words.at(2)));
    }
}

}  // namespace
}  // namespace semcortex::calibration

int main(int argc, char** argv) {
  semcortex::numeric::use_one_thread();
  semcortex::calibration::calibrate({argv + 1, argv + argc});
}
