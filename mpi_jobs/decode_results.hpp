#pragma once

#include "decode_inputs.hpp"
#include "semcortex/decoding/findings.hpp"

namespace semcortex::decode_command {

using decoding::Case;

/// The first case is the result, and any others are its controls.
void write_decoding(const Rdms& rdms, const std::vector<Case>& cases, std::uint64_t seed,
                    job::Result& result);

void write_across_subjects(const Rdms& rdms, const std::vector<Case>& cases, std::uint64_t seed,
                           job::Result& result);

}  // namespace semcortex::decode_command
