#pragma once

#include <span>

#include "semcortex/drawing/slices.hpp"
#include "semcortex/job/illustrator.hpp"

namespace semcortex::report {

/// One page over finished results, and its figures. Throws InputError if a folder holds no result. A fault
/// in drawing one result's figures is told in its part of the page, and in `faults`.
job::Report draw_report(std::span<const io::Path> folders,
                        const std::optional<drawing::Underlay>& anatomy = {});

}  // namespace semcortex::report
