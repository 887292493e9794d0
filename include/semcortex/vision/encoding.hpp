#pragma once

#include <string>

#include "semcortex/vision/mixture.hpp"

namespace semcortex::vision {

/// How a picture's descriptors become one vector, which holds the eight regions one after another.
enum class Encoding { counts, soft, fisher };

Index vector_length(Encoding encoding, Index words);

/// Such as "top_left_12", or "whole_mean_3_200" for place 200 of component 3 in a Fisher vector.
std::vector<std::string> feature_names(Encoding encoding, Index words);

/// Gives each site of `patches` its nearest codeword. `words` starts at site `first`.
void assign_words(const Patches& patches, const NearestWords& nearest, Index first, std::span<Word> words);

/// Each site's most probable component, or no_word.
std::vector<Word> likeliest_words(const Image& image, const Part& part, const Mixture& mixture);

/// Counts the word of each site, in each of its regions.
void count_words(const SiteGrid& grid, std::span<const Word> words, std::span<float> vector);

/// Writes soft counts or a Fisher vector.
void encode(const Image& image, const Part& part, const Mixture& mixture, Encoding encoding,
            std::span<float> vector);

}  // namespace semcortex::vision
