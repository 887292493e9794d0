#include "semcortex/parallel/stage_rows.hpp"

#include "semcortex/io/hdf5.hpp"

namespace semcortex::parallel {

StageRows::StageRows(const io::Path& file, const std::vector<Output>& outputs)
    : file_(file), mapped_(std::make_shared<io::MappedFile>(file)) {
  const io::Hdf5File hdf5 = io::Hdf5File::open(file);
  for (const Output& output : outputs) {
    const Index rows = hdf5.shape(output.name).at(0);
    const Index columns = element_count(output.row_shape);
    places_[output.name] = {output.type, rows * columns == 0 ? 0 : hdf5.byte_offset(output.name), rows,
                            columns};
  }
}

}  // namespace semcortex::parallel
