#include "semcortex/encoding/workshop.hpp"

#include "semcortex/encoding/runs.hpp"

namespace semcortex::encoding {

Pieces make_here(const std::string& /*name*/, const std::vector<Index>& piece_bytes,
                 const PieceFiller& fill) {
  const Runs pieces = runs_of_lengths(piece_bytes);
  const auto bytes = std::make_shared<std::vector<std::byte>>(sample_count(pieces));
  for (const Block& piece : pieces) fill(piece.index, std::span(*bytes).subspan(piece.first, piece.count));
  return {bytes, *bytes};
}

}  // namespace semcortex::encoding
