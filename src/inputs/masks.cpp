#include "semcortex/inputs/masks.hpp"

#include "semcortex/core/error.hpp"
#include "semcortex/io/nifti.hpp"

namespace semcortex::inputs {

io::Path path_for_subject(const io::Path& pattern, const std::string& subject) {
  constexpr std::string_view mark = "{subject}";
  std::string path = pattern.string();
  for (std::size_t at = path.find(mark); at != std::string::npos; at = path.find(mark, at + subject.size()))
    path.replace(at, mark.size(), subject);
  return path;
}

brain::Mask read_mask(const io::Path& path) {
  io::NiftiReader reader(path);
  if (reader.header().volumes != 1)
    throw InputError("{}: has {} volumes, but a mask has one", path.string(), reader.header().volumes);
  brain::Mask mask = brain::mask_of(reader.header().grid, reader.read(0));
  reader.verify();
  if (mask.size() == 0) throw InputError("{}: the mask is empty: every voxel is zero or NaN", path.string());
  return mask;
}

}  // namespace semcortex::inputs
