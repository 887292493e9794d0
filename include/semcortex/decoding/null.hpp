#pragma once

#include "semcortex/core/random.hpp"
#include "semcortex/decoding/problem.hpp"

namespace semcortex::decoding {

/// A problem of the same structure in which no labelling is right. Shuffling labels would not do, as the
/// search undoes any shuffle. Instead one random rotation mixes the items of every brain matrix, which keeps
/// the dimensions of its geometry and their strengths. Each item keeps its typicality and its spread, since
/// any two matrices can be matched by those.
Problem null_problem(Problem problem, Random random);

}  // namespace semcortex::decoding
