#include "semcortex/inputs/image_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/matrix_file.hpp"

namespace semcortex::inputs {
namespace {

struct VectorRows {
  Shape shape;
  std::vector<std::string> row_labels;
  std::vector<std::string> column_labels;
  vision::VectorSource read;
};

VectorRows open_vector_rows(const io::MatrixSource& source, const ImageList& list) {
  if (io::format_of(source.file) == io::MatrixFormat::text) {
    std::vector<std::string> names(list.images.size());
    std::ranges::transform(list.images, names.begin(), &ListedImage::name);
    const auto table = std::make_shared<io::LabelledMatrix>(io::read_matrix(source, names));
    return {{table->values.rows(), table->values.cols()},
            table->row_labels,
            table->column_labels,
            [table](Index row, std::span<float> out) {
              std::ranges::copy(row_of(table->values, row), out.begin());
            }};
  }
  const std::shared_ptr<io::Array> array = io::open_array(source);
  const Shape shape = array->shape();
  if (shape.size() != 2 || element_count(shape) == 0)
    throw InputError("{}: is {}, where images x features is needed", source.describe(),
                     describe_shape(shape));
  return {shape, {}, {}, [array, shape](Index row, std::span<float> out) {
            array->read(io::Slab::rows(shape, row, 1), out);
          }};
}

ImageList concepts_from_labels(const VectorRows& rows) {
  if (rows.row_labels.empty())
    throw InputError(
        "its rows have no labels\n  Put each row's concept in the first column, or give --images a table "
        "with the same rows.");
  ImageList list;
  for (Index row = 0; row < rows.shape[0]; ++row)
    list.images.push_back(
        {.concept_name = rows.row_labels[row], .name = fmt::format("row {}", row + 1), .row = row});
  list.check_spellings();
  list.sort();
  return list;
}

/// A label may be the image's name, or only its file name, with or without the extension.
void match_rows_by_name(ImageList& list, std::span<const std::string> labels) {
  std::map<std::string, Index> row_of_label;
  for (Index row = 0; row < std::ssize(labels); ++row)
    if (!row_of_label.emplace(labels[row], row).second)
      throw InputError("two rows are labelled {}", labels[row]);
  std::map<Index, std::string> taken;
  for (ListedImage& image : list.images) {
    const std::array forms{image.name, image.file.filename().string(), image.file.stem().string()};
    const auto* label =
        std::ranges::find_if(forms, [&](const std::string& form) { return row_of_label.contains(form); });
    if (label == forms.end()) throw InputError("no row is labelled {}", image.name);
    image.row = row_of_label.at(*label);
    if (const std::string& owner = taken.emplace(image.row, image.name).first->second; owner != image.name)
      throw InputError("the label {} could mean {} or {}", *label, owner, image.name);
  }
}

void check_row_order(const VectorRows& rows, const ImageList& list, const io::Path& images) {
  if (std::filesystem::is_directory(images))
    throw InputError(
        "its rows have no labels, and the folder {} has no order\n  Give --images a table with the same "
        "rows.",
        images.string());
  if (rows.shape[0] != std::ssize(list.images))
    throw InputError("is {}, but {} lists {} images\n  It needs one row for each.",
                     describe_shape(rows.shape), images.string(), list.images.size());
}

}  // namespace

ImageVectors open_image_vectors(const io::MatrixSource& source, const std::optional<io::Path>& images,
                                const Survey& survey) {
  ImageList list = images ? list_images(*images, survey) : ImageList{};
  VectorRows rows = open_vector_rows(source, list);
  in_context(source.describe(), [&] {
    if (!images) {
      list = concepts_from_labels(rows);
    } else if (rows.row_labels.empty()) {
      check_row_order(rows, list, *images);
    } else {
      match_rows_by_name(list, rows.row_labels);
    }
  });
  while (std::ssize(rows.column_labels) < rows.shape[1])
    rows.column_labels.push_back(fmt::format("feature_{}", rows.column_labels.size()));
  return {list, rows.column_labels, [source, list, read = rows.read](Index image, std::span<float> out) {
            const Index row = list.images[image].row;
            read(row, out);
            if (!std::ranges::all_of(out, [](float value) { return std::isfinite(value); }))
              throw InputError("{}: row {} holds a missing or infinite value", source.describe(), row + 1);
          }};
}

}  // namespace semcortex::inputs
