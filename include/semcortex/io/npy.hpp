#pragma once

#include <memory>

#include "semcortex/core/element_type.hpp"
#include "semcortex/io/array.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

std::unique_ptr<Array> open_npy(const Path& path);

void write_npy(const Path& path, std::span<const std::byte> values, ElementType type, const Shape& shape);

template <class T>
void write_npy(const Path& path, std::span<T> values, const Shape& shape) {
  write_npy(path, std::as_bytes(values), element_type_of<std::remove_const_t<T>>, shape);
}

}  // namespace semcortex::io
