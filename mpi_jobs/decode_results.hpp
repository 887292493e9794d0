#pragma once

#include "decode_inputs.hpp"
#include "semcortex/decoding/decoder.hpp"

namespace semcortex::decode_command {

/// One labelling to find: the user's pairs, a control, or one subject against the others.
struct Case {
  std::string name;
  decoding::Decoder decoder;
  Index nulls = 0;
  std::vector<decoding::Solution> searches = {};  ///< tabu search's best on the problem, then on each null
  std::optional<decoding::Solution> proof = {};

  [[nodiscard]] const decoding::Solution& best() const { return proof ? *proof : searches.front(); }
};

/// The first case is the result, and any others are its controls.
void write_decoding(const Rdms& rdms, const std::vector<Case>& cases, job::Result& result);

void write_across_subjects(const Rdms& rdms, const std::vector<Case>& cases, job::Result& result);

}  // namespace semcortex::decode_command
