#include "semcortex/io/word_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "io/chunk_reader.hpp"
#include "io/head.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/corpus.hpp"

namespace semcortex::io {
namespace {

/// Under this many numbers a line and without a line of counts, a file is an ordinary small table.
constexpr Index fewest_published_dimensions = 10;

/// The numbers that follow a line's word, or nothing if anything else does.
std::optional<std::vector<double>> numbers_after_word(std::string_view line) {
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos) return std::nullopt;
  std::vector<double> numbers;
  for (const std::string_view field : split(trimmed(line.substr(space)), ' ')) {
    const std::optional<double> number = to_number(field);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

struct VectorLayout {
  Index dimensions = 0;
  std::optional<Index> words = std::nullopt;  ///< From the line of counts, if there is one.
};

std::optional<VectorLayout> vector_layout_of(const Path& path) {
  const std::string head = read_head(path, 1 << 18);
  const std::vector<std::string_view> lines = split(without_byte_order_mark(head), '\n');
  const auto first = numbers_after_word(lines[0]);
  if (!first || lines.size() < 2) return std::nullopt;
  const auto second = numbers_after_word(lines[1]);
  const std::string_view first_word = split(lines[0], ' ')[0];
  if (const auto words = to_integer(first_word); words && first->size() == 1 && first->front() > 1) {
    if (second && static_cast<double>(second->size()) == first->front())
      return VectorLayout{std::ssize(*second), words};
    if (head.contains('\0'))
      throw InputError("{}: is in word2vec's binary format\nSave the vectors as text.", path.string());
  }
  const bool numbered_header = std::ranges::equal(*first, sequence<double>(std::ssize(*first)));
  const bool word_like =
      !to_number(first_word) && !first_word.empty() &&
      (first_word.size() == 1 || first_word.find_first_of(",;\t\"") == std::string_view::npos);
  if (!second || second->size() != first->size() || std::ssize(*first) < fewest_published_dimensions ||
      numbered_header || !word_like)
    return std::nullopt;
  return VectorLayout{std::ssize(*first)};
}

std::string published_spelling(const std::string& word) {
  std::string spelling = folded_word(word);
  std::ranges::replace(spelling, ' ', '_');
  return spelling;
}

/// What was found for the spellings that are looked for.
class VectorSearch {
 public:
  VectorSearch(const Path& path, std::span<const std::string> words)
      : chunks_(path, Cuts::between_lines), layout_(vector_layout_of(path).value()) {
    for (const std::string& word : words) spellings_.add(word);
    exact_count_ = missing_ = spellings_.size();
    for (const std::string& word : words) spellings_.add(published_spelling(word));
    found_.resize(spellings_.size());
    if (layout_.words) chunks_.next(1);
    const Index lines = read_until_all_found();
    if (missing_ > 0 && lines < layout_.words.value_or(0))
      throw InputError("{}: is truncated: it has {} of its {} words", path.string(), lines,
                       layout_.words.value_or(0));
  }

  [[nodiscard]] Index dimensions() const { return layout_.dimensions; }

  /// Empty if the word is absent.
  [[nodiscard]] const std::vector<double>& vector_of(const std::string& word) const {
    const std::vector<double>& exact = found_[spellings_.find(word)];
    return exact.empty() ? found_[spellings_.find(published_spelling(word))] : exact;
  }

 private:
  Index read_until_all_found() {
    Index lines = 0;
    for (std::string_view chunk; missing_ > 0 && !(chunk = chunks_.next(1 << 17)).empty();)
      for (const std::string_view line : split(chunk, '\n')) {
        lines += line.empty() ? 0 : 1;
        const features::WordId id = spellings_.find(line.substr(0, line.find(' ')));
        if (id != features::no_word && found_[id].empty()) take(line, id);
      }
    return lines;
  }

  void take(std::string_view line, features::WordId id) {
    auto numbers = numbers_after_word(line);
    // GloVe has a few entries of several words.
    if (!numbers && std::ranges::count(trimmed(line), ' ') > dimensions()) return;
    if (!numbers || std::ssize(*numbers) != dimensions() || !as_vector(*numbers).allFinite())
      throw chunks_.fault(line.data(), fmt::format("'{}' is not followed by {} finite numbers",
                                                   spellings_.word(id), dimensions()));
    found_[id] = std::move(*numbers);
    if (id < exact_count_) --missing_;
  }

  ChunkReader chunks_;
  VectorLayout layout_;
  features::Vocabulary spellings_;
  Index exact_count_ = 0;
  Index missing_ = 0;
  std::vector<std::vector<double>> found_;
};

}  // namespace

bool holds_word_vectors(const Path& path) { return vector_layout_of(path).has_value(); }

LabelledMatrix read_word_vectors(const Path& path, std::span<const std::string> words) {
  const VectorSearch search(path, words);
  LabelledMatrix found{Matrix(std::ssize(words), search.dimensions()), {}, {}};
  for (const std::string& word : words) {
    const std::vector<double>& vector = search.vector_of(word);
    if (vector.empty()) continue;
    found.values.row(std::ssize(found.row_labels)) = as_vector(vector);
    found.row_labels.push_back(word);
  }
  if (found.row_labels.empty()) throw InputError("{}: has no vector for {}", path.string(), some_of(words));
  found.values.conservativeResize(std::ssize(found.row_labels), Eigen::NoChange);
  return found;
}

LabelledMatrix read_model_rows(const MatrixSource& source, std::span<const std::string> words) {
  const bool published = source.name.empty() && holds_word_vectors(source.file);
  return published ? read_word_vectors(source.file, words) : read_matrix(source, words);
}

Matrix vectors_for(const MatrixSource& source, std::span<const std::string> words) {
  const LabelledMatrix model = read_model_rows(source, words);
  if (model.row_labels.empty()) throw InputError("{}: has no words in its first column", source.describe());
  std::map<std::string_view, Index> rows;
  for (const std::string& label : model.row_labels)
    if (!rows.emplace(label, std::ssize(rows)).second)
      throw InputError("{}: has two rows for {}", source.describe(), label);
  Matrix vectors = Matrix::Constant(std::ssize(words), model.values.cols(), not_a_number);
  for (Index i = 0; i < vectors.rows(); ++i) {
    const auto row = rows.contains(words[i]) ? rows.find(words[i]) : rows.find(published_spelling(words[i]));
    if (row != rows.end()) vectors.row(i) = model.values.row(row->second);
  }
  return vectors;
}

}  // namespace semcortex::io
