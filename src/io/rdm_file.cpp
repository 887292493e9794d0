#include "semcortex/io/rdm_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <set>

#include "io/arrays.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/hdf5.hpp"
#include "semcortex/io/matlab.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::io {
namespace {

bool is_pair_count(Index count) { return rsa::pair_count(rsa::condition_count(count)) == count; }

std::vector<std::string> descriptor_texts(const Hdf5File& file, const std::string& name) {
  if (file.holds_text(name)) return file.read_strings(name);
  std::vector<std::string> texts;
  for (const double value : file.read<double>(name)) texts.push_back(fmt::format("{}", value));
  return texts;
}

/// The descriptor in `group` that names each of `count` things differently: one with a usual name if there is
/// one, and otherwise text before numbers. rsatoolbox's own "index" says nothing.
std::vector<std::string> naming_descriptor(const Hdf5File& file, const std::string& group, Index count,
                                           const std::set<std::string>& usual) {
  std::vector<std::string> best;
  int best_merit = -1;
  for (const std::string& path : file.all_datasets()) {
    const std::size_t start = path.find(group + "/");
    if (start > 1 || path.ends_with("/index") || file.shape(path) != Shape{count}) continue;
    const std::vector<std::string> texts = descriptor_texts(file, path);
    const int merit =
        (usual.contains(path.substr(start + group.size() + 1)) ? 2 : 0) + (file.holds_text(path) ? 1 : 0);
    if (merit > best_merit && std::ssize(std::set(texts.begin(), texts.end())) == count) {
      best = texts;
      best_merit = merit;
    }
  }
  return best;
}

std::vector<StoredRdm> read_rsatoolbox_rdms(const Path& path) {
  const Hdf5File file = Hdf5File::open(path);
  check_readable_whole(file.shape("dissimilarities"), path.string());
  const Matrix rows = file.read_matrix("dissimilarities");
  if (rows.size() == 0 || !is_pair_count(rows.cols()))
    throw InputError("{}: /dissimilarities is {} x {}, where RDMs x pairs is needed", path.string(),
                     rows.rows(), rows.cols());
  const auto labels =
      naming_descriptor(file, "pattern_descriptors", rsa::condition_count(rows.cols()),
                        {"conds", "condition", "conditions", "label", "labels", "name", "stimulus"});
  auto names = naming_descriptor(file, "rdm_descriptors", rows.rows(), {"name", "subj", "subject", "model"});
  names.resize(rows.rows());
  std::vector<StoredRdm> rdms;
  for (Index row = 0; row < rows.rows(); ++row)
    rdms.push_back({names[row], {rsa::square_form(row_of(rows, row)), labels, labels}});
  return rdms;
}

std::string names_of(const std::vector<StoredRdm>& rdms) {
  std::vector<std::string> names;
  for (const StoredRdm& rdm : rdms)
    names.push_back(rdm.name.empty() ? fmt::format("dissimilarities[{}]", names.size()) : rdm.name);
  return some_of(names, 12);
}

std::vector<StoredRdm> chosen_rsatoolbox_rdms(const MatrixSource& source) {
  std::vector<StoredRdm> rdms = read_rsatoolbox_rdms(source.file);
  const bool all =
      source.name.empty() || source.name == "dissimilarities" || source.name == "/dissimilarities";
  if (all && !source.element) return rdms;
  for (Index index = 0; index < std::ssize(rdms); ++index)
    if (all ? index == *source.element : rdms[index].name == source.name) return {rdms[index]};
  throw InputError("{}: there is no such RDM\nthe file has: {}", source.describe(), names_of(rdms));
}

/// Empty unless the variable is a struct array with the field RDM.
std::vector<StoredRdm> read_struct_rdms(const MatrixSource& source) {
  const std::vector<std::string> variables = MatlabValue::variables(source.file);
  const std::string name = source.name.empty() && variables.size() == 1 ? variables[0] : source.name;
  if (source.element || !std::ranges::contains(variables, name)) return {};
  const MatlabValue value = MatlabValue::read(source.file, name);
  if (!value.is_struct() || !std::ranges::contains(value.fields(), "RDM")) return {};
  const bool named = std::ranges::contains(value.fields(), "name");
  std::vector<StoredRdm> rdms;
  for (Index element = 0; element < element_count(value.shape()); ++element) {
    const MatlabValue field = value.field("RDM", element);
    const std::vector<double> numbers = field.numbers();
    if (numbers.empty()) throw InputError("{}: is empty", field.place());
    const Index rows = field.shape()[0];
    rdms.push_back({named ? value.field("name", element).text() : "",
                    {ConstMapOf<double>(numbers.data(), rows, std::ssize(numbers) / rows), {}, {}}});
  }
  return rdms;
}

/// NumPy users stack along the first axis and MATLAB users along the last.
std::vector<StoredRdm> read_stacked_squares(const MatrixSource& source, const Array& array) {
  const Shape shape = array.shape();
  check_readable_whole(shape, source.describe());
  const bool last =
      shape[0] == shape[1] && (shape[1] != shape[2] || format_of(source.file) == MatrixFormat::matlab);
  if (!last && shape[1] != shape[2])
    throw InputError("{}: is {}, which is not a stack of square matrices", source.describe(),
                     describe_shape(shape));
  const std::size_t axis = last ? 2 : 0;
  std::vector<StoredRdm> rdms(shape[axis], {"", {Matrix(shape[1], shape[1]), {}, {}}});
  Slab slab = Slab::whole(shape);
  slab.count[axis] = 1;
  for (; slab.start[axis] < shape[axis]; ++slab.start[axis])
    array.read(slab, values_of(rdms[slab.start[axis]].matrix.values));
  return rdms;
}

/// rsatoolbox reads text only at a fixed width, and fails on any that is not ASCII. Other labels stay of
/// variable width, which it loads as bytes.
void write_descriptor(Hdf5File& file, hid_t id, const std::string& name,
                      const std::vector<std::string>& texts) {
  const std::size_t width = std::ranges::max(texts, {}, &std::string::size).size() + 1;
  std::string padded;
  for (const std::string& text : texts) padded.append(text).append(width - text.size(), '\0');
  if (std::ranges::any_of(padded, [](unsigned char byte) { return byte > 127; }))
    return file.write(name, texts);
  const hsize_t count = texts.size();
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, width);
  const hid_t space = H5Screate_simple(1, &count, nullptr);
  const hid_t dataset = H5Dcreate2(id, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  const herr_t status = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data());
  for (const hid_t object : {dataset, space, type}) H5Idec_ref(object);
  if (status < 0) throw std::runtime_error(fmt::format("{}: cannot write {}", file.path().string(), name));
}

}  // namespace

bool is_rdm_file(const Path& file) {
  if (format_of(file) != MatrixFormat::hdf5) return false;
  const Hdf5File hdf5 = Hdf5File::open(file);
  return hdf5.has("dissimilarities") && hdf5.has("pattern_descriptors");
}

std::vector<StoredRdm> read_rdms(const MatrixSource& source) {
  if (is_rdm_file(source.file)) return chosen_rsatoolbox_rdms(source);
  const MatrixFormat format = format_of(source.file);
  if (format == MatrixFormat::matlab)
    if (std::vector<StoredRdm> rdms = read_struct_rdms(source); !rdms.empty()) return rdms;
  if (format != MatrixFormat::text)
    if (const auto array = open_array(source);
        array->shape().size() == 3 && element_count(array->shape()) > 0)
      return read_stacked_squares(source, *array);
  const LabelledMatrix matrix = read_matrix(source);
  const Matrix& values = matrix.values;
  if (values.rows() == values.cols() || values.cols() < 3 || !is_pair_count(values.cols()) ||
      !matrix.row_labels.empty())
    return {{"", matrix}};
  std::vector<StoredRdm> rdms;
  for (const auto& row : values.rowwise()) rdms.push_back({"", {row.transpose(), {}, {}}});
  return rdms;
}

LabelledMatrix read_only_rdm(const MatrixSource& source) {
  const std::vector<StoredRdm> rdms = chosen_rsatoolbox_rdms(source);
  if (rdms.size() == 1) return rdms[0].matrix;
  throw InputError("{0}: holds {1} RDMs; choose one as {0}:NAME\nit has: {2}", source.file.string(),
                   rdms.size(), names_of(rdms));
}

void write_rdm_file(const Path& path, const RdmFileContent& content) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);
  const hid_t id = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  H5Pclose(access);
  Hdf5File file(path, id, true);
  file.write("dissimilarities", content.rdms);
  file.set_attribute("/", "dissimilarity_measure", content.measure);
  file.make_group("descriptors");
  file.write("pattern_descriptors/index", sequence(std::ssize(content.conditions)));
  write_descriptor(file, id, "pattern_descriptors/conds", content.conditions);
  file.write("rdm_descriptors/index", sequence(content.rdms.rows()));
  for (const auto& [name, texts] : content.descriptors)
    write_descriptor(file, id, "rdm_descriptors/" + name, texts);
  file.close();
}

}  // namespace semcortex::io
