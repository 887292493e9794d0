#pragma once

#include <map>
#include <memory>
#include <string>

#include "semcortex/io/files.hpp"
#include "semcortex/parallel/stage.hpp"

namespace semcortex::parallel {

/// The outputs of a finished stage, on every rank. They are views of the stage's file, so a node holds them
/// once however many ranks it runs, and only the parts that are used. A view lives as long as this object
/// or a copy of it.
class StageRows {
 public:
  StageRows() = default;
  StageRows(const io::Path& file, const std::vector<Output>& outputs);

  /// An HDF5 file with one dataset for each output, for streaming what is too large to view.
  [[nodiscard]] const io::Path& file() const { return file_; }

  /// Aligned to 64 bytes.
  template <class T>
  [[nodiscard]] std::span<const T> values(const std::string& name) const {
    const ConstMapOf<T> all = matrix<T>(name);
    return values_of(all);
  }

  /// Rows by all the other axes.
  template <class T>
  [[nodiscard]] ConstMapOf<T> matrix(const std::string& name) const {
    const Place& place = places_.at(name);
    ensure(place.type == element_type_of<T>, "an output to be read as the type it was written");
    return {reinterpret_cast<const T*>(mapped_->bytes().data() + place.offset), place.rows, place.columns};
  }

 private:
  struct Place {
    ElementType type;
    Index offset;
    Index rows;
    Index columns;
  };

  io::Path file_;
  std::shared_ptr<const io::MappedFile> mapped_;
  std::map<std::string, Place> places_;
};

}  // namespace semcortex::parallel
