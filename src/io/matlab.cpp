#include "semcortex/io/matlab.hpp"

#include <matio.h>

#include <boost/locale/encoding_utf.hpp>

#include "io/arrays.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::io {
namespace {

using MatFile = std::unique_ptr<mat_t, decltype(&Mat_Close)>;

/// matio reports a short or damaged read only to its log, and returns the variable all the same.
bool& matio_complained() {
  static bool complained = false;
  return complained;
}

MatFile open_mat(const Path& path) {
  const ReadOnlyFile readable(path);
  Mat_LogInitFunc("semcortex", [](int level, auto message) {
    // An object within a struct, as SPM.mat has, is only left unread.
    const bool skipped = std::string_view(message).contains("not a supported class");
    matio_complained() |= level <= MATIO_LOG_LEVEL_WARNING && !skipped;
  });
  matio_complained() = false;
  MatFile file(Mat_Open(path.c_str(), MAT_ACC_RDONLY), &Mat_Close);
  if (!file) throw InputError("{}: is not a MATLAB file, or is damaged", path.string());
  return file;
}

std::optional<ElementType> numeric_type(const matvar_t& value) {
  if (value.isComplex != 0) return std::nullopt;
  const auto bytes = static_cast<Index>(Mat_SizeOfClass(value.class_type));
  switch (value.class_type) {
    case MAT_C_DOUBLE:
    case MAT_C_SINGLE:
      return ElementType{ElementType::Kind::floating, bytes};
    case MAT_C_INT8:
    case MAT_C_INT16:
    case MAT_C_INT32:
    case MAT_C_INT64:
      return ElementType{ElementType::Kind::integer, bytes};
    case MAT_C_UINT8:
    case MAT_C_UINT16:
    case MAT_C_UINT32:
    case MAT_C_UINT64:
      return ElementType{ElementType::Kind::unsigned_integer, bytes};
    default:
      return std::nullopt;
  }
}

}  // namespace

std::vector<std::string> MatlabValue::variables(const Path& file) {
  const MatFile mat = open_mat(file);
  std::size_t count = 0;
  char* const* const listed = Mat_GetDir(mat.get(), &count);
  std::vector<std::string> names;
  for (std::size_t i = 0; listed != nullptr && i < count; ++i) {
    if (listed[i] != nullptr) names.emplace_back(listed[i]);
  }
  return names;
}

MatlabValue MatlabValue::read(const Path& file, const std::string& variable) {
  const MatFile mat = open_mat(file);
  const std::string place = file.string() + ":" + variable;
  std::shared_ptr<matvar_t> value(Mat_VarReadInfo(mat.get(), variable.c_str()), &Mat_VarFree);
  if (value && !matio_complained()) {
    check_readable_whole(MatlabValue(value, place).shape(), place);
    if (Mat_VarReadDataAll(mat.get(), value.get()) != 0) matio_complained() = true;
  }
  if (matio_complained()) throw InputError("{}: is damaged or truncated", file.string());
  if (!value)
    throw InputError("{}: has no variable {}\nit has: {}", file.string(), variable,
                     some_of(variables(file), 12));
  return {std::move(value), place};
}

Shape MatlabValue::shape() const {
  Shape sizes;
  for (int axis = 0; axis < value_->rank; ++axis) sizes.push_back(static_cast<Index>(value_->dims[axis]));
  return sizes;
}

bool MatlabValue::is_struct() const { return value_->class_type == MAT_C_STRUCT; }
bool MatlabValue::is_cell() const { return value_->class_type == MAT_C_CELL; }
bool MatlabValue::is_numeric() const { return numeric_type(*value_).has_value(); }

std::vector<std::string> MatlabValue::fields() const {
  char* const* const names = Mat_VarGetStructFieldnames(value_.get());
  if (names == nullptr) return {};
  return {names, names + Mat_VarGetNumberOfFields(value_.get())};
}

void MatlabValue::check_element(Index element) const {
  if (element >= element_count(shape())) {
    throw InputError("{}: has {} elements, counted from 0, so there is no element {}", place_,
                     element_count(shape()), element);
  }
}

MatlabValue MatlabValue::part(matvar_t* value, const std::string& suffix) const {
  if (value == nullptr) throw InputError("{}: has no {}", place_, suffix);
  return {std::shared_ptr<matvar_t>(value_, value), place_ + suffix};
}

MatlabValue MatlabValue::field(const std::string& name, Index element) const {
  check_element(element);
  return part(Mat_VarGetStructFieldByName(value_.get(), name.c_str(), element),
              fmt::format("[{}].{}", element, name));
}

MatlabValue MatlabValue::cell(Index element) const {
  check_element(element);
  return part(is_cell() ? Mat_VarGetCell(value_.get(), static_cast<int>(element)) : nullptr,
              fmt::format("[{}]", element));
}

std::unique_ptr<Array> MatlabValue::array() const {
  const std::optional<ElementType> type = numeric_type(*value_);
  if (!type) throw InputError("{}: is not a full array of real numbers", place_);
  Shape stored = shape();
  std::ranges::reverse(stored);
  const Index bytes = in_context(place_, [&] { return checked_byte_count(stored, type->bytes); });
  if (bytes > 0 && (value_->data == nullptr || static_cast<Index>(value_->nbytes) < bytes))
    throw InputError("{}: is damaged", place_);
  return with_axes_reversed(
      packed_array(stored, {*type}, [value = value_](Index position, Index, std::vector<std::byte>&) {
        return static_cast<const std::byte*>(value->data) + position;
      }));
}

std::vector<double> MatlabValue::numbers() const {
  const std::unique_ptr<Array> stored = array();
  std::vector<double> values(element_count(shape()));
  stored->read(Slab::whole(shape()), std::span(values));
  return values;
}

std::string MatlabValue::text() const {
  if (value_->class_type != MAT_C_CHAR) throw InputError("{}: is not text", place_);
  if (value_->data == nullptr) return "";
  if (value_->data_size == 1) return composed({static_cast<const char*>(value_->data), value_->nbytes});
  const auto* const units = static_cast<const char16_t*>(value_->data);
  return composed(boost::locale::conv::utf_to_utf<char>(units, units + value_->nbytes / 2));
}

}  // namespace semcortex::io
