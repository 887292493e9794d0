#pragma once

#include <span>
#include <vector>

#include "semcortex/core/matrix.hpp"

namespace semcortex::decoding {

/// The model's label that each brain item is given.
using Labelling = std::vector<Index>;

/// Scores closer than this are tied.
inline constexpr double tie_tolerance = 1e-9;

/// Two symmetric matrices of one size, neither of them constant. Their diagonals are ignored.
struct Pairing {
  Matrix brain;
  Matrix model;
  double weight = 1.0;
};

/// Zero on the diagonal; mean 0 and unit length over i < j.
Matrix standardised(Matrix square);

/// Find the labelling p that maximises the weighted mean, over pairings, of Pearson's r between brain(i, j)
/// and model(p(i), p(j)). Relabelling changes no mean or variance, so this is a quadratic assignment problem.
struct Problem {
  /// Standardised and weighted, so that the score is a plain sum of products over i < j.
  struct Term {
    Matrix brain;
    Matrix model;
  };
  std::vector<Term> terms;  ///< One for each distinct model.

  [[nodiscard]] Index size() const { return terms.front().brain.rows(); }
  [[nodiscard]] double score(std::span<const Index> labelling) const;
};

Problem make_problem(std::span<const Pairing> pairings);

/// The same problem with brain item `order[i]` in place i.
Problem with_brain_order(Problem problem, std::span<const Index> order);

/// For each label, the first label that no model can tell from it (itself, if there is none before it).
std::vector<Index> first_twins(const Problem& problem);

/// The best labelling that some part of a search met.
struct Solution {
  Labelling labelling;
  double score = -std::numeric_limits<double>::infinity();
  Index times_found = 0;  ///< How often the search reached that score.

  /// Keeps the better of the two, and the earlier labelling if they tie.
  void merge(const Solution& other);
};

/// How many labellings differ from any given one only by exchanging twins, itself included.
double twin_labellings(const Problem& problem);

}  // namespace semcortex::decoding
