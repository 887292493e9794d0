#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::encoding {

/// Finished pieces, one after another. The bytes live as long as `owner`.
struct Pieces {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;

  template <class T>
  [[nodiscard]] const T* data() const {
    return reinterpret_cast<const T*>(bytes.data());
  }
};

using PieceFiller = std::function<void(Index piece, std::span<std::byte> zeroed)>;

/// Makes a large preparation whose pieces do not depend on each other, so that a caller may share them
/// out. The name is unique within one model.
using Workshop = std::function<Pieces(const std::string& name, const std::vector<Index>& piece_bytes,
                                      const PieceFiller& fill)>;

/// The workshop that makes every piece itself.
Pieces make_here(const std::string& name, const std::vector<Index>& piece_bytes, const PieceFiller& fill);

template <class T>
T* values_in(std::span<std::byte> piece) {
  return reinterpret_cast<T*>(piece.data());
}

}  // namespace semcortex::encoding
