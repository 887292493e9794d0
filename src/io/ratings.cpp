#include "semcortex/io/ratings.hpp"

#include <cmath>

#include "semcortex/core/error.hpp"
#include "semcortex/features/part_of_speech.hpp"
#include "semcortex/features/vocabulary.hpp"
#include "semcortex/io/cells.hpp"

namespace semcortex::io {
namespace {

struct RatingColumns {
  Index words = 0;  ///< The first of the two.
  Index score = 0;
};

/// Told by the middle row, which is neither a title nor a footnote.
RatingColumns rating_columns_of(const Cells& cells) {
  const Index row = cells.rows() / 2;
  const Index width = std::ssize(cells.row(row));
  RatingColumns columns;
  while (columns.words < width && cells.number(row, columns.words)) ++columns.words;
  columns.score = columns.words + 2;
  while (columns.score < width && !cells.number(row, columns.score)) ++columns.score;
  if (columns.score >= width) throw InputError("{}: needs two words and then a score", cells.place(row));
  return columns;
}

/// After any title, and one header with text above the scores.
Index first_rated_row(const Cells& cells, const RatingColumns& columns) {
  Index row = 0;
  while (cells.text(row, columns.words + 1).empty() && cells.text(row, columns.score).empty()) ++row;
  const bool header = !cells.text(row, columns.score).empty() && !cells.number(row, columns.score);
  return header ? row + 1 : row;
}

/// MEN's lemma form marks every word with its part of speech: sun-n.
void drop_part_of_speech_marks(std::vector<std::string>& words) {
  const auto marked = [](const std::string& word) { return word.size() > 2 && word[word.size() - 2] == '-'; };
  if (!std::ranges::all_of(words, marked)) return;
  for (std::string& word : words) word.resize(features::lemma_of(word).size());
}

}  // namespace

Ratings read_ratings(const Path& path) {
  const Cells cells(path);
  if (cells.rows() < 3) throw InputError("{}: needs at least three rated pairs", path.string());
  const RatingColumns columns = rating_columns_of(cells);
  features::Vocabulary words;
  Ratings ratings;
  for (Index row = first_rated_row(cells, columns); row < cells.rows(); ++row) {
    const std::optional<double> score = cells.number(row, columns.score);
    const bool rated = score && std::isfinite(*score);

    const std::string_view first = cells.text(row, columns.words);
    const std::string_view second = cells.text(row, columns.words + 1);
    if (!rated || first.empty() || second.empty())
      throw InputError("{}: needs two words and then a score", cells.place(row));
    ratings.pairs.push_back({words.add(first), words.add(second), *score});
  }
  for (Index id = 0; id < words.size(); ++id) ratings.words.emplace_back(words.word(id));
  drop_part_of_speech_marks(ratings.words);
  return ratings;
}

}  // namespace semcortex::io
