#pragma once

#include "semcortex/core/element_type.hpp"

namespace semcortex::io {

struct NiftiField {
  Index offset;
  ElementType type;
};

/// Where the two versions of the header keep the fields that we use.
struct NiftiLayout {
  Index size;
  Index magic;
  Index description;  ///< 80 letters
  NiftiField dim, datatype, bitpix, pixdim, vox_offset;
  NiftiField scaling;  ///< slope, intercept
  NiftiField units;
  NiftiField form_codes;  ///< qform, sform
  NiftiField quaternion;  ///< b, c, d, then the offsets x, y, z
  NiftiField srow;        ///< 3 x 4
};

inline constexpr NiftiLayout nifti1{
    .size = 348,
    .magic = 344,
    .description = 148,
    .dim = {40, element_type_of<std::int16_t>},
    .datatype = {70, element_type_of<std::int16_t>},
    .bitpix = {72, element_type_of<std::int16_t>},
    .pixdim = {76, element_type_of<float>},
    .vox_offset = {108, element_type_of<float>},
    .scaling = {112, element_type_of<float>},
    .units = {123, element_type_of<std::uint8_t>},
    .form_codes = {252, element_type_of<std::int16_t>},
    .quaternion = {256, element_type_of<float>},
    .srow = {280, element_type_of<float>},
};

inline constexpr NiftiLayout nifti2{
    .size = 540,
    .magic = 4,
    .description = 240,
    .dim = {16, element_type_of<std::int64_t>},
    .datatype = {12, element_type_of<std::int16_t>},
    .bitpix = {14, element_type_of<std::int16_t>},
    .pixdim = {104, element_type_of<double>},
    .vox_offset = {168, element_type_of<std::int64_t>},
    .scaling = {176, element_type_of<double>},
    .units = {500, element_type_of<std::int32_t>},
    .form_codes = {344, element_type_of<std::int32_t>},
    .quaternion = {352, element_type_of<double>},
    .srow = {400, element_type_of<double>},
};

}  // namespace semcortex::io
