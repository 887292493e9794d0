#include "semcortex/io/gifti.hpp"

#include <bit>
#include <boost/beast/core/detail/base64.hpp>
#include <cstring>
#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "io/arrays.hpp"
#include "io/deflate.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/elements.hpp"
#include "semcortex/io/input_stream.hpp"

namespace semcortex::io {
namespace {
namespace gifti {

namespace base64 = boost::beast::detail::base64;

constexpr const char* points_intent = "NIFTI_INTENT_POINTSET";
constexpr const char* triangles_intent = "NIFTI_INTENT_TRIANGLE";
constexpr const char* structure_key = "AnatomicalStructurePrimary";

std::string_view attribute(pugi::xml_node node, const char* name) { return node.attribute(name).value(); }

/// Rows and columns.
std::pair<Index, Index> sides(pugi::xml_node array) {
  const Index axes = array.attribute("Dimensionality").as_int(1);
  const Index rows = array.attribute("Dim0").as_int();
  const Index columns = axes == 2 ? array.attribute("Dim1").as_int() : 1;
  if (axes < 1 || axes > 2 || rows < 1 || columns < 1)
    throw InputError("a data array is empty or has more than two axes");
  return {rows, columns};
}

ElementType element_named(std::string_view name) {
  static const std::map<std::string_view, ElementType> known{
      {"NIFTI_TYPE_UINT8", element_type_of<std::uint8_t>},
      {"NIFTI_TYPE_INT16", element_type_of<std::int16_t>},
      {"NIFTI_TYPE_INT32", element_type_of<std::int32_t>},
      {"NIFTI_TYPE_FLOAT32", element_type_of<float>},
      {"NIFTI_TYPE_FLOAT64", element_type_of<double>}};
  if (!known.contains(name)) throw InputError("the data type \"{}\" is not one of GIFTI's", name);
  return known.at(name);
}

std::string from_base64(std::string text) {
  if (std::strpbrk(text.c_str(), " \t\r\n") != nullptr)
    std::erase_if(text, [](char letter) { return letter <= ' '; });
  std::string bytes(base64::decoded_size(text.size()) + 3, '\0');
  bytes.resize(base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

/// Empty if the data are damaged or of another size.
std::string inflated(std::string_view packed, Index size) {
  if (size > std::ssize(packed) * greatest_deflate_ratio) return {};
  std::string bytes(size, '\0');
  if (!inflate_exactly(bytes_of(packed), std::as_writable_bytes(std::span(bytes)))) bytes.clear();
  return bytes;
}

std::string external_bytes(pugi::xml_node array, const Path& folder, Index size) {
  const ReadOnlyFile file(folder / attribute(array, "ExternalFileName"));
  const Index offset = array.attribute("ExternalFileOffset").as_llong();
  if (offset < 0 || offset > file.size() - size) return {};
  std::string bytes(size, '\0');
  bytes.resize(file.read_at(offset, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

std::string stored_bytes(pugi::xml_node array, const Path& folder, Index size) {
  const std::string_view encoding = attribute(array, "Encoding");
  if (encoding == "Base64Binary") return from_base64(array.child_value("Data"));
  if (encoding == "GZipBase64Binary") return inflated(from_base64(array.child_value("Data")), size);
  if (encoding == "ExternalFileBinary") return external_bytes(array, folder, size);
  throw InputError("the encoding \"{}\" is not one of GIFTI's", encoding);
}

/// Empty if the array does not hold `count` numbers.
std::vector<double> binary_values(pugi::xml_node array, const Path& folder, Index count) {
  const ElementType element = element_named(attribute(array, "DataType"));
  const std::string bytes = stored_bytes(array, folder, std::min(count, Index{1} << 56) * element.bytes);
  if (std::ssize(bytes) / element.bytes != count) return {};
  const bool big = attribute(array, "Endian") == "BigEndian";
  std::vector<double> values(count);
  decode_elements(bytes_of(bytes).data(), {element, big != (std::endian::native == std::endian::big)},
                  std::span(values));
  return values;
}

std::vector<double> text_values(pugi::xml_node array) {
  std::istringstream words(array.child_value("Data"));
  std::vector<double> values;
  for (std::string word; words >> word;) {
    const std::optional<double> value = to_number(word);
    if (!value) throw InputError("\"{}\" in a data array is not a number", word);
    values.push_back(*value);
  }
  return values;
}

Matrix values_in(pugi::xml_node array, const Path& folder) {
  const auto [rows, columns] = sides(array);
  const std::vector<double> values = attribute(array, "Encoding") == "ASCII"
                                         ? text_values(array)
                                         : binary_values(array, folder, rows * columns);
  if (std::ssize(values) != rows * columns)
    throw InputError("a data array is damaged, or does not hold the {} x {} values that it declares", rows,
                     columns);
  if (attribute(array, "ArrayIndexingOrder") == "ColumnMajorOrder")
    return ConstMapOf<double>(values.data(), columns, rows).transpose();
  return ConstMapOf<double>(values.data(), rows, columns);
}

/// Calls `use` with the root element, and names the file in any error.
template <class Use>
auto with_root(const Path& path, Use use) {
  std::string text = read_file(path);
  return in_context(path.string(), [&] {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer_inplace(text.data(), text.size());
    if (!parsed) throw InputError("not a whole GIFTI file ({})", parsed.description());
    if (!document.child("GIFTI").child("DataArray")) throw InputError("not a GIFTI file with data");
    return use(document.child("GIFTI"));
  });
}

std::string structure_of(pugi::xml_node root) {
  for (const pugi::xml_node owner : {root, root.child("DataArray")})
    for (const pugi::xml_node entry : owner.child("MetaData").children("MD"))
      if (std::string_view(entry.child_value("Name")) == structure_key) return entry.child_value("Value");
  return {};
}

GiftiHeader header_of(pugi::xml_node root) {
  GiftiHeader header{sides(root.child("DataArray")).first, 0, structure_of(root)};
  for (const pugi::xml_node array : root.children("DataArray")) {
    if (attribute(array, "Intent") == points_intent) throw InputError("this is a surface, not values on one");
    if (attribute(array, "Intent") == "NIFTI_INTENT_NODE_INDEX")
      throw InputError("the values are sparse\n  Save one value for every vertex.");
    const auto [vertices, maps] = sides(array);
    if (vertices != header.vertices)
      throw InputError("its arrays have {} and {} vertices", header.vertices, vertices);
    header.maps += maps;
  }
  check_readable_whole({header.maps, header.vertices}, "its data");
  return header;
}

std::string packed_text(std::span<const std::byte> bytes) {
  const std::vector<std::byte> packed = zlib_packed(bytes);
  std::string text(base64::encoded_size(packed.size()), '\0');
  base64::encode(text.data(), packed.data(), packed.size());
  return text;
}

class Writer {
 public:
  explicit Writer(const std::string& structure) : root_(document_.append_child("GIFTI")) {
    root_.append_attribute("Version") = "1.0";
    root_.append_attribute("NumberOfDataArrays") = 0;
    pugi::xml_node metadata = root_.append_child("MetaData");
    if (structure.empty()) return;
    pugi::xml_node entry = metadata.append_child("MD");
    entry.append_child("Name").text() = structure_key;
    entry.append_child("Value").text() = structure.c_str();
  }

  template <class T>
  void add(const char* intent, std::span<const T> values, Index columns) {
    pugi::xml_node array = root_.append_child("DataArray");
    array.append_attribute("Intent") = intent;
    array.append_attribute("DataType") = std::is_integral_v<T> ? "NIFTI_TYPE_INT32" : "NIFTI_TYPE_FLOAT32";
    array.append_attribute("ArrayIndexingOrder") = "RowMajorOrder";
    array.append_attribute("Dimensionality") = columns > 1 ? 2 : 1;
    array.append_attribute("Dim0") = std::ssize(values) / columns;
    if (columns > 1) array.append_attribute("Dim1") = columns;
    array.append_attribute("Encoding") = "GZipBase64Binary";
    array.append_attribute("Endian") = std::endian::native == std::endian::big ? "BigEndian" : "LittleEndian";
    array.append_attribute("ExternalFileName") = "";
    array.append_attribute("ExternalFileOffset") = 0;
    array.append_child("Data").text() = packed_text(std::as_bytes(values)).c_str();
    root_.attribute("NumberOfDataArrays") = root_.attribute("NumberOfDataArrays").as_int() + 1;
  }

  void save(const Path& path) const {
    std::ostringstream text;
    document_.save(text, " ");
    write_file(path, text.view());
  }

 private:
  pugi::xml_document document_;
  pugi::xml_node root_;
};

}  // namespace gifti
}  // namespace

GiftiHeader read_gifti_header(const Path& path) { return gifti::with_root(path, gifti::header_of); }

MatrixF read_gifti_values(const Path& path) {
  return gifti::with_root(path, [&](pugi::xml_node root) {
    const GiftiHeader header = gifti::header_of(root);
    MatrixF maps;
    Index filled = 0;
    for (const pugi::xml_node array : root.children("DataArray")) {
      const Matrix values = gifti::values_in(array, path.parent_path());
      if (filled == 0) maps.resize(header.maps, header.vertices);  // Only once data bear the header out.
      maps.middleRows(filled, values.cols()) = values.transpose().cast<float>();
      filled += values.cols();
    }
    return maps;
  });
}

brain::Mesh read_gifti_surface(const Path& path) {
  return gifti::with_root(path, [&](pugi::xml_node root) {
    const auto part = [&](const char* intent) {
      const pugi::xml_node array = root.find_child_by_attribute("DataArray", "Intent", intent);
      if (!array) throw InputError("not a surface, as it has no {} array", intent);
      return gifti::values_in(array, path.parent_path());
    };
    brain::Mesh mesh{part(gifti::points_intent).cast<float>(),
                     part(gifti::triangles_intent).cast<std::int32_t>()};
    brain::check_mesh(mesh);
    return mesh;
  });
}

void write_gifti_values(const Path& path, ConstMatrixRefF maps, const std::string& structure) {
  gifti::Writer writer(structure);
  for (Index map = 0; map < maps.rows(); ++map) writer.add("NIFTI_INTENT_NONE", row_of(maps, map), 1);
  writer.save(path);
}

void write_gifti_surface(const Path& path, const brain::Mesh& mesh, const std::string& structure) {
  gifti::Writer writer(structure);
  writer.add(gifti::points_intent, values_of(mesh.vertices), 3);
  writer.add(gifti::triangles_intent, values_of(mesh.triangles), 3);
  writer.save(path);
}

}  // namespace semcortex::io
