#include "semcortex/decoding/decoder.hpp"

#include <utility>

#include "semcortex/decoding/null.hpp"
#include "semcortex/decoding/tabu.hpp"

namespace semcortex::decoding {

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

}  // namespace semcortex::decoding
