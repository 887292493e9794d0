#include "semcortex/report/anatomy.hpp"

#include "semcortex/core/error.hpp"
#include "semcortex/io/nifti.hpp"

namespace semcortex::report {

drawing::Underlay read_anatomy(const io::Path& path) {
  io::NiftiReader reader(path);
  drawing::Underlay anatomy = drawing::underlay_of(reader.header().grid, reader.read(0));
  reader.verify();
  if (std::ranges::max(anatomy.levels) == 0)
    throw InputError("{}: has no value above zero, so it is not an anatomical image", path.string());
  return anatomy;
}

void store_anatomy(io::Hdf5File& result, const drawing::Underlay& anatomy) {
  const brain::Ijk& shape = anatomy.grid.shape;
  result.write("anatomy/levels", std::span(anatomy.levels), {shape[2], shape[1], shape[0]});
  result.label_axes("anatomy/levels", "k, j, i");
  result.write("anatomy/affine", Matrix(anatomy.grid.affine));
}

std::optional<drawing::Underlay> stored_anatomy(const io::Hdf5File& result) {
  if (!result.has("anatomy")) return std::nullopt;
  const Shape shape = result.shape("anatomy/levels");
  return drawing::Underlay{{{shape.at(2), shape.at(1), shape.at(0)}, result.read_matrix("anatomy/affine")},
                           result.read<std::uint8_t>("anatomy/levels")};
}

}  // namespace semcortex::report
