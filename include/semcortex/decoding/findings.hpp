#pragma once

#include <string>

#include "semcortex/decoding/decoder.hpp"

namespace semcortex::decoding {

/// How a labelling compares with the truth, and the chance of doing as well blindly.
struct Accuracy {
  Index correct = 0;
  double p = 1;
};

/// The p is exact.
Accuracy accuracy_of(const Labelling& decoded);

/// An item is right if its label is of its own class; one in no class (-1) is a class of its own. Items that
/// cluster are right or wrong together, so the p is the larger of two: that of labels given at random, and
/// that of the decoded classes renamed at random.
Accuracy class_accuracy_of(const Labelling& decoded, std::span<const Index> class_of, Random random);

/// One labelling to find, and what the searches have made of it.
struct Case {
  std::string name;
  Decoder decoder;
  std::vector<Solution> searches;  ///< Tabu search's best on the problem, then on each null.
  std::optional<Solution> proof = {};

  [[nodiscard]] Index nulls() const { return std::ssize(searches) - 1; }
  [[nodiscard]] const Solution& best() const { return proof ? *proof : searches.front(); }
  [[nodiscard]] Accuracy accuracy() const { return accuracy_of(best().labelling); }
  [[nodiscard]] Vector null_scores() const;

  /// The chance that the search scores as high on a null. NaN without nulls.
  [[nodiscard]] double p_score() const;

  /// A lower bound, unless the optimum is proven.
  [[nodiscard]] double tied_optima() const;

  [[nodiscard]] bool missed_optimum() const { return best().score < decoder.true_score() - tie_tolerance; }
};

/// Of subjects who were each decoded against the others.
struct GroupFindings {
  double mean_score = 0;
  double mean_true_score = 0;
  Accuracy total;  ///< The p is Bonferroni's, since the subjects' results are not independent.
};

GroupFindings findings_of_group(std::span<const Case> subjects);

}  // namespace semcortex::decoding
