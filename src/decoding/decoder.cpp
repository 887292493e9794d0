#include "semcortex/decoding/decoder.hpp"

#include <map>

#include "semcortex/decoding/null.hpp"
#include "semcortex/decoding/tabu.hpp"
#include "semcortex/stats/matches.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::decoding {

Accuracy accuracy_of(const Labelling& decoded, std::span<const Index> class_of) {
  const auto group = [&](Index item) {
    return class_of.empty() || class_of[item] < 0 ? -1 - item : class_of[item];
  };
  std::map<Index, Index> members;
  Index correct = 0;
  for (Index item = 0; item < std::ssize(decoded); ++item) {
    ++members[group(item)];
    correct += group(item) == group(decoded[item]) ? 1 : 0;
  }
  std::vector<Index> sizes;
  sizes.reserve(members.size());
  for (const auto& entry : members) sizes.push_back(entry.second);
  return {correct, stats::chance_of_matches(sizes, correct)};
}

Decoder::Decoder(std::span<const Pairing> pairings, std::uint64_t seed, Index number)
    : seed_(Random(seed, "decoder", number).bits()),
      problem_(make_problem(pairings)),
      true_score_(problem_.score(sequence(problem_.size()))),
      order_(Random(seed_, "scramble").permutation(problem_.size())) {
  problem_ = with_brain_order(problem_, order_);
}

Solution Decoder::unscrambled(Solution solution) const {
  const Labelling by_place = solution.labelling;
  for (std::size_t place = 0; place < by_place.size(); ++place)
    solution.labelling[order_[place]] = by_place[place];
  return solution;
}

Solution Decoder::search(Index null, Block starts, Index steps) {
  if (null > 0 && std::exchange(last_null_, null) != null)
    null_ = null_problem(problem_, Random(seed_, "null", null));
  Solution best;
  for (Index start = starts.first; start < starts.end(); ++start)
    best.merge(tabu_search(null == 0 ? problem_ : null_, steps, Random(seed_ + null, "start", start)));
  return unscrambled(best);
}

Solution Decoder::prove(Index branch, double known_score) {
  if (!exact_) exact_ = std::make_unique<ExactSearch>(problem_);
  return unscrambled(exact_->search(branch, known_score));
}

double p_against_nulls(std::span<const double> scores) {
  if (scores.size() < 2) return not_a_number;
  const Index as_high = (as_vector(scores.subspan(1)).array() >= scores[0] - tie_tolerance).count();
  return stats::permutation_p(static_cast<double>(as_high), std::ssize(scores) - 1, false);
}

}  // namespace semcortex::decoding
