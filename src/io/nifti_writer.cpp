#include <Eigen/Geometry>
#include <cstring>
#include <initializer_list>

#include "io/nifti_layout.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/io/nifti.hpp"

namespace semcortex::io {
namespace {

class NiftiDraft {
 public:
  explicit NiftiDraft(const NiftiLayout& layout) : bytes_(layout.size + 4) {}

  void put(NiftiField field, std::initializer_list<double> values) {
    for (const double value : values) {
      const auto whole = static_cast<Index>(value);
      const auto single = static_cast<float>(value);
      // The low bytes of a little-endian integer are the narrower integer.
      const void* source = &whole;
      if (field.type == element_type_of<float>) source = &single;
      if (field.type == element_type_of<double>) source = &value;
      std::memcpy(&bytes_[field.offset], source, field.type.bytes);
      field.offset += field.type.bytes;
    }
  }

  std::vector<std::byte>& bytes() { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

/// Both forms, since viewers differ in which they trust. A sheared grid has no qform.
void put_geometry(NiftiDraft& draft, const NiftiLayout& layout, const brain::Grid& grid, double time_step) {
  const Eigen::Matrix4d& a = grid.affine;
  const Eigen::Vector3d sizes = a.topLeftCorner<3, 3>().colwise().norm();
  Eigen::Matrix3d rotation = a.topLeftCorner<3, 3>() * sizes.cwiseInverse().asDiagonal();
  const double handedness = rotation.determinant() < 0 ? -1 : 1;
  rotation.col(2) *= handedness;
  Eigen::Quaterniond turn(rotation);
  if (turn.w() < 0) turn.coeffs() *= -1;
  const double code = grid.space_code;
  draft.put(layout.pixdim, {handedness, sizes[0], sizes[1], sizes[2], time_step, 1, 1, 1});
  draft.put(layout.form_codes, {rotation.isUnitary(1e-5) ? code : 0, code});
  draft.put(layout.quaternion, {turn.x(), turn.y(), turn.z(), a(0, 3), a(1, 3), a(2, 3)});
  draft.put(layout.srow, {a(0, 0), a(0, 1), a(0, 2), a(0, 3), a(1, 0), a(1, 1), a(1, 2), a(1, 3), a(2, 0),
                          a(2, 1), a(2, 2), a(2, 3)});
}

}  // namespace

void write_nifti(const Path& path, const brain::Grid& grid, std::span<const float> volumes,
                 std::optional<double> tr_seconds) {
  constexpr double float32_code = 16;
  constexpr double millimetres = 2;
  constexpr double seconds = 8;
  ensure(std::ssize(volumes) % grid.voxel_count() == 0, "whole volumes");
  const Eigen::Vector4d sizes = Eigen::Vector4<Index>(grid.shape[0], grid.shape[1], grid.shape[2],
                                                      std::ssize(volumes) / grid.voxel_count())
                                    .cast<double>();
  const bool fits_version_1 = sizes.maxCoeff() <= std::numeric_limits<std::int16_t>::max();
  const NiftiLayout& layout = fits_version_1 ? nifti1 : nifti2;

  NiftiDraft draft(layout);
  draft.put({0, element_type_of<std::int32_t>}, {static_cast<double>(layout.size)});
  std::memcpy(&draft.bytes()[layout.magic], fits_version_1 ? "n+1\0\0\0\0\0" : "n+2\0\r\n\032\n", 8);
  draft.put(layout.dim, {sizes[3] > 1 ? 4.0 : 3.0, sizes[0], sizes[1], sizes[2], sizes[3], 1, 1, 1});
  draft.put(layout.datatype, {float32_code});
  draft.put(layout.bitpix, {32});
  draft.put(layout.vox_offset, {static_cast<double>(draft.bytes().size())});
  draft.put(layout.scaling, {1, 0});
  draft.put(layout.units, {millimetres + (tr_seconds ? seconds : 0)});
  put_geometry(draft, layout, grid, tr_seconds.value_or(1));
  write_file(path, draft.bytes(), std::as_bytes(volumes));
}

}  // namespace semcortex::io
