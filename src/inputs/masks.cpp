#include "semcortex/inputs/masks.hpp"

#include "inputs/marks.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/io/volumes.hpp"

namespace semcortex::inputs {

io::Path path_for_subject(const io::Path& pattern, const std::string& subject) {
  return replaced(pattern.string(), "{subject}", subject);
}

io::Path path_for_hemisphere(const io::Path& pattern, const std::string& hemisphere) {
  return hemisphere.empty() ? pattern : io::Path(replaced(pattern.string(), "{hemi}", hemisphere));
}

brain::Mask read_mask(const io::Path& path) {
  const io::Volume volume = io::read_only_volume(path, "a mask");
  brain::Mask mask = brain::mask_of(volume.grid, volume.values);
  if (mask.size() == 0) throw InputError("{}: the mask is empty: every voxel is zero or NaN", path.string());
  return mask;
}

}  // namespace semcortex::inputs
