#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "semcortex/core/image.hpp"
#include "semcortex/core/random.hpp"
#include "semcortex/simulation/nouns.hpp"

// Raw material from which the commands that build models recover the planted ones.
namespace semcortex::simulation {

/// Lines of five words, with a noun in the middle. The more alike two nouns are in the text model, the more
/// of their made-up contexts they share.
std::string simulate_corpus(const NounModels& models, std::uint64_t seed);

/// Mosaics of striped tiles. The more alike two nouns are in the image model, the more kinds of tile their
/// pictures share.
std::vector<Image> simulate_pictures(const NounModels& models, Index word, std::uint64_t seed);

inline constexpr Index film_side = 16;
inline constexpr Index film_frames_per_second = 10;

/// Grey frames x rows x columns of drifting noise, whose log contrast follows a movie's planted motion.
std::vector<std::uint8_t> simulate_film(std::span<const double> motion, Random random);

}  // namespace semcortex::simulation
