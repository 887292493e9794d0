#pragma once

#include <memory>

#include "semcortex/io/array.hpp"
#include "semcortex/io/matrix_source.hpp"

// The array that FILE:NAME picks out of a file that may hold several.
namespace semcortex::io {

std::unique_ptr<Array> open_hdf5_array(const MatrixSource& source);
std::unique_ptr<Array> open_matlab_array(const MatrixSource& source);

}  // namespace semcortex::io
