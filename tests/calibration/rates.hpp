#pragma once

#include <functional>
#include <string>
#include <vector>

#include "semcortex/core/random.hpp"

namespace semcortex::calibration {

inline constexpr double alpha = 0.05;

/// Only a `standard` test must hold its level.
enum class Role {
  standard,
  paper,        ///< Offered because a paper used it. It decides nothing unless the user asks.
  not_its_null  ///< Shows what the test does not let one conclude.
};

struct Rate {
  std::string test;
  Role role = Role::standard;
  double nominal = alpha;
  double positives = 0;
  Index data_sets = 0;
};

/// Takes the outcomes of one data set. Each test gives one outcome, so that the counts are binomial.
class Outcomes {
 public:
  void add(const std::string& test, double positive, Role role = Role::standard, double nominal = alpha);

  /// A missing p would pass for a cautious test, so it is an error.
  void add_p(const std::string& test, double p, Role role = Role::standard);

  [[nodiscard]] const std::vector<Rate>& rates() const { return rates_; }

 private:
  std::vector<Rate> rates_;
};

/// One kind of null data, and the code that simulates and tests one data set of it.
struct Trial {
  std::string null;
  std::function<void(Random&, Outcomes&)> run;
};

std::vector<Trial> rsa_trials();
std::vector<Trial> searchlight_trials();
std::vector<Trial> decode_trials();
std::vector<Trial> encode_trials();
std::vector<Trial> identify_trials();
std::vector<Trial> space_trials();
std::vector<Trial> smoothness_trials();

}  // namespace semcortex::calibration
