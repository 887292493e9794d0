#pragma once

#include "semcortex/drawing/slices.hpp"
#include "semcortex/io/hdf5.hpp"

namespace semcortex::report {

/// The first volume of a NIfTI image, as grey levels. Throws InputError if it is damaged or blank.
drawing::Underlay read_anatomy(const io::Path& path);

/// As the group /anatomy of a result, whose slices are then drawn over it.
void store_anatomy(io::Hdf5File& result, const drawing::Underlay& anatomy);
std::optional<drawing::Underlay> stored_anatomy(const io::Hdf5File& result);

}  // namespace semcortex::report
