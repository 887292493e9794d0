#include "semcortex/decoding/problem.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/core/error.hpp"

namespace semcortex::decoding {
namespace {

bool are_twins(const Problem& problem, Index a, Index b) {
  for (const Problem::Term& term : problem.terms)
    for (Index other = 0; other < problem.size(); ++other)
      if (other != a && other != b && std::abs(term.model(a, other) - term.model(b, other)) > 1e-12)
        return false;
  return true;
}

}  // namespace

Matrix standardised(Matrix square) {
  const auto size = static_cast<double>(square.rows());
  square.diagonal().setZero();
  square.array() -= square.sum() / (size * (size - 1));
  square.diagonal().setZero();
  const double length = std::sqrt(square.squaredNorm() / 2);
  ensure(length > 0, "a matrix to decode that is finite and not constant");
  return square / length;
}

double Problem::score(std::span<const Index> labelling) const {
  double sum = 0;
  for (const Term& term : terms)
    for (Index i = 1; i < size(); ++i)
      for (Index j = 0; j < i; ++j) sum += term.brain(i, j) * term.model(labelling[i], labelling[j]);
  return sum;
}

Problem make_problem(std::span<const Pairing> pairings) {
  double total_weight = 0;
  for (const Pairing& pairing : pairings) total_weight += pairing.weight;
  ensure(total_weight > 0, "pairings with a positive weight");
  Problem problem;
  for (const Pairing& pairing : pairings) {
    Matrix brain = standardised(pairing.brain) * (pairing.weight / total_weight);
    Matrix model = standardised(pairing.model);
    const auto same = std::find_if(problem.terms.begin(), problem.terms.end(),
                                   [&](const Problem::Term& term) { return term.model == model; });
    if (same == problem.terms.end())
      problem.terms.push_back({std::move(brain), std::move(model)});
    else
      same->brain += brain;
  }
  return problem;
}

Problem with_brain_order(Problem problem, std::span<const Index> order) {
  for (Problem::Term& term : problem.terms) term.brain = Matrix(term.brain(order, order));
  return problem;
}

std::vector<Index> first_twins(const Problem& problem) {
  std::vector<Index> first(problem.size());
  for (Index label = 0; label < problem.size(); ++label)
    while (first[label] < label && !are_twins(problem, first[label], label)) ++first[label];
  return first;
}

double twin_labellings(const Problem& problem) {
  std::vector<double> seen(problem.size());
  double count = 1;
  for (const Index first : first_twins(problem)) count *= ++seen[first];
  return count;
}

void Solution::merge(const Solution& other) {
  if (other.score > score + tie_tolerance)
    *this = other;
  else if (other.score >= score - tie_tolerance)
    times_found += other.times_found;
}

}  // namespace semcortex::decoding
