#pragma once

#include "semcortex/core/random.hpp"
#include "semcortex/decoding/problem.hpp"

namespace semcortex::decoding {

/// The search counts steps in floats.
inline constexpr Index most_tabu_steps = 10'000'000;

Index default_tabu_starts(Index size);
Index default_tabu_steps(Index size);

/// One start of robust tabu search (Taillard 1991) from a random labelling: `steps` times, make the best
/// swap of two labels that does not merely undo recent ones. Half the steps go to short walks that
/// each begin by matching whole clusters afresh. Returns the best labelling met.
Solution tabu_search(const Problem& problem, Index steps, Random random);

}  // namespace semcortex::decoding
