#pragma once

#include <array>
#include <string_view>

namespace semcortex::features {

/// A tagged token is spelt as its lemma, a hyphen and one of these letters: `bear-n`.
enum class PartOfSpeech : char { noun = 'n', adjective = 'j', verb = 'v', other = 'x' };

inline constexpr std::array all_parts_of_speech{PartOfSpeech::noun, PartOfSpeech::adjective,
                                                PartOfSpeech::verb, PartOfSpeech::other};

inline PartOfSpeech part_of(std::string_view tagged) { return static_cast<PartOfSpeech>(tagged.back()); }
inline std::string_view lemma_of(std::string_view tagged) { return tagged.substr(0, tagged.size() - 2); }

}  // namespace semcortex::features
