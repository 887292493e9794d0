#include <Eigen/Geometry>
#include <array>
#include <cmath>
#include <map>

#include "io/arrays.hpp"
#include "io/nifti_layout.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/nifti.hpp"

namespace semcortex::io {
namespace {

constexpr Index most_voxels = Index{1} << 30;

/// The bytes of a header, of either version and byte order.
class RawNifti {
 public:
  explicit RawNifti(InputStream& stream) {
    for (const NiftiLayout* version : {&nifti1, &nifti2}) {
      stream.read(std::span(bytes_).first(version->size).subspan(stream.position()));
      for (const bool swapped : {false, true}) {
        layout_ = version;
        swapped_ = swapped;
        if (stream.position() == version->size &&
            integer({0, element_type_of<std::int32_t>}) == version->size)
          return;
      }
    }
    throw InputError("{}: is not a NIfTI image", stream.path().string());
  }

  [[nodiscard]] const NiftiLayout& layout() const { return *layout_; }
  [[nodiscard]] bool swapped() const { return swapped_; }
  [[nodiscard]] std::string_view magic() const { return text_of(bytes_).substr(layout_->magic, 2); }
  [[nodiscard]] std::string_view description() const {
    const std::string_view field = text_of(bytes_).substr(layout_->description, 80);
    return field.substr(0, field.find('\0'));
  }

  [[nodiscard]] double real(NiftiField field, Index element = 0) const {
    double value = 0;
    decode_elements(&bytes_[field.offset + element * field.type.bytes], {field.type, swapped_},
                    std::span(&value, 1));
    return value;
  }

  /// -1 for what no count or offset can be.
  [[nodiscard]] Index integer(NiftiField field, Index element = 0) const {
    const double value = real(field, element);
    return value >= 0 && value < 0x1p53 ? static_cast<Index>(value) : -1;
  }

 private:
  std::array<std::byte, nifti2.size> bytes_{};
  const NiftiLayout* layout_ = &nifti1;
  bool swapped_ = false;
};

ElementType nifti_type(Index code) {
  static const std::map<Index, ElementType> types{
      {2, element_type_of<std::uint8_t>},    {4, element_type_of<std::int16_t>},
      {8, element_type_of<std::int32_t>},    {16, element_type_of<float>},
      {64, element_type_of<double>},         {256, element_type_of<std::int8_t>},
      {512, element_type_of<std::uint16_t>}, {768, element_type_of<std::uint32_t>},
      {1024, element_type_of<std::int64_t>}, {1280, element_type_of<std::uint64_t>}};
  const auto found = types.find(code);
  if (found == types.end()) throw InputError("has NIfTI data type {}, where real numbers are needed", code);
  return found->second;
}

Shape nifti_shape(const RawNifti& raw) {
  const Index axes = raw.integer(raw.layout().dim);
  if (axes < 1 || axes > 7)
    throw InputError("its header is damaged: it claims {} dimensions", raw.real(raw.layout().dim));
  Shape shape(std::max<Index>(axes, 3), 1);
  for (Index axis = 0; axis < axes; ++axis) shape[axis] = raw.integer(raw.layout().dim, axis + 1);
  if (checked_byte_count(shape, 8) == 0 || shape[0] * shape[1] * shape[2] > most_voxels) {
    throw InputError("is {}, but a volume must have 1 to {} voxels", describe_shape(shape), most_voxels);
  }
  return shape;
}

/// By the sform, else the qform, else the voxel sizes alone.
void place_in_space(const RawNifti& raw, brain::Grid& grid) {
  const NiftiLayout& layout = raw.layout();
  const Index qform_code = raw.integer(layout.form_codes, 0);
  const Index sform_code = raw.integer(layout.form_codes, 1);
  grid.space_code = static_cast<int>(sform_code > 0 ? sform_code : std::max<Index>(qform_code, 0));
  if (sform_code > 0) {
    for (Index i = 0; i < 12; ++i) grid.affine(i / 4, i % 4) = raw.real(layout.srow, i);
    return;
  }
  for (Index axis = 0; axis < 3; ++axis)
    grid.affine(axis, axis) = std::abs(raw.real(layout.pixdim, axis + 1));
  if (qform_code <= 0) return;
  const auto field = [&](Index i) { return raw.real(layout.quaternion, i); };
  const Eigen::Vector3d vector(field(0), field(1), field(2));
  // A half turn stored in float32 leaves a small remainder, whose root would tilt the image.
  const double remainder = 1 - vector.squaredNorm();
  const Eigen::Quaterniond turn(remainder < 4e-7 ? 0 : std::sqrt(remainder), vector[0], vector[1], vector[2]);
  if (raw.real(layout.pixdim) < 0) grid.affine(2, 2) *= -1;
  grid.affine.topLeftCorner<3, 3>() =
      turn.normalized().toRotationMatrix() * grid.affine.topLeftCorner<3, 3>();
  grid.affine.col(3).head<3>() << field(3), field(4), field(5);
}

void apply_units(const RawNifti& raw, NiftiHeader& header) {
  const Index units = std::max<Index>(raw.integer(raw.layout().units), 0);
  const Index space = units & 7;
  const Index time = units & 56;
  header.grid.affine.topRows<3>() *= space == 1 ? 1e3 : space == 3 ? 1e-3 : 1;
  const double step = raw.real(raw.layout().pixdim, 4);
  // Writers that know nothing of time leave the step at 1 and its unit unset.
  if (header.volumes > 1 && step > 0 && std::isfinite(step) && time <= 24 && (time != 0 || step != 1)) {
    header.tr_seconds = step * (time == 16 ? 1e-3 : time == 24 ? 1e-6 : 1);
  }
}

NiftiHeader interpret_nifti(const RawNifti& raw) {
  if (raw.magic() != "n+" && raw.magic() != "ni") {
    throw InputError("is an ANALYZE image, which does not say which side is left\nConvert it to NIfTI.");
  }
  NiftiHeader header;
  const Shape shape = nifti_shape(raw);
  header.grid.shape = {shape[0], shape[1], shape[2]};
  header.volumes = element_count(shape) / header.grid.voxel_count();
  header.type = {nifti_type(raw.integer(raw.layout().datatype)), raw.swapped()};
  header.description = raw.description();
  place_in_space(raw, header.grid);
  apply_units(raw, header);
  if (!header.grid.affine.allFinite() || !(header.grid.voxel_volume_mm3() > 1e-15)) {
    throw InputError("its header gives the voxels no size or no position");
  }
  if (const double slope = raw.real(raw.layout().scaling); std::isfinite(slope) && slope != 0) {
    const double intercept = raw.real(raw.layout().scaling, 1);
    header.slope = slope;
    header.intercept = std::isfinite(intercept) ? intercept : 0;
  }
  header.data_offset =
      std::max(raw.integer(raw.layout().vox_offset), raw.magic() == "n+" ? raw.layout().size + 4 : 0);
  return header;
}

/// The other file of a .hdr/.img pair.
Path partner_of(Path path, std::string extension) {
  if (path.extension() == ".gz") path.replace_extension();
  if (std::isupper(static_cast<unsigned char>(path.string().back())) != 0) {
    for (char& letter : extension) letter = static_cast<char>(std::toupper(letter));
  }
  path.replace_extension(extension);
  const Path zipped = path.string() + ".gz";
  return !std::filesystem::exists(path) && std::filesystem::exists(zipped) ? zipped : path;
}

/// Leaves `stream` on the file that holds the voxels.
NiftiHeader open_nifti(const Path& path, std::optional<InputStream>& stream) {
  const Path header_file = extension_of(path) == ".img" ? partner_of(path, ".hdr") : path;
  const RawNifti raw(stream.emplace(header_file));
  NiftiHeader header = in_context(header_file.string(), [&] { return interpret_nifti(raw); });
  header.files = {header_file};
  if (raw.magic() == "ni")
    stream.emplace(header.files.emplace_back(header_file == path ? partner_of(path, ".img") : path));
  const Index needed =
      header.data_offset + header.volumes * header.grid.voxel_count() * header.type.element.bytes;
  if (needed > stream->size_bound()) {
    throw InputError("{}: is truncated: its header describes {} bytes", header.files.back().string(), needed);
  }
  return header;
}

/// A small region lies within a few slices. For a large one, finding its ends would cost more than it saves.
Block voxels_to_read(std::span<const Index> offsets, Index voxels) {
  if (offsets.empty() || 8 * std::ssize(offsets) > voxels) return {0, 0, voxels};
  const auto [first, last] = std::ranges::minmax(offsets);
  return {0, first, last - first + 1};
}

}  // namespace

NiftiHeader read_nifti_header(const Path& path) {
  std::optional<InputStream> stream;
  return open_nifti(path, stream);
}

NiftiReader::NiftiReader(const Path& path) : header_(open_nifti(path, stream_)) {}

template <class T>
void NiftiReader::read(Index volume, std::span<const Index> offsets, std::span<T> out) {
  ensure(volume >= 0 && volume < header_.volumes && offsets.size() == out.size(), "a volume of the image");
  const Index bytes = header_.type.element.bytes;
  const Block wanted = voxels_to_read(offsets, header_.grid.voxel_count());
  stored_.resize(wanted.end() * bytes);
  stream_->seek(header_.data_offset + (volume * header_.grid.voxel_count() + wanted.first) * bytes);
  stream_->read_exactly(std::span(stored_).subspan(wanted.first * bytes));
  decode_elements(stored_.data(), header_.type, offsets, out);
  if (header_.slope == 1 && header_.intercept == 0) return;
  for (T& value : out) value = static_cast<T>(value * header_.slope + header_.intercept);
}

template void NiftiReader::read(Index, std::span<const Index>, std::span<float>);
template void NiftiReader::read(Index, std::span<const Index>, std::span<double>);

std::vector<float> NiftiReader::read(Index volume) {
  std::vector<float> values(header_.grid.voxel_count());
  read(volume, sequence(std::ssize(values)), std::span(values));
  return values;
}

}  // namespace semcortex::io
