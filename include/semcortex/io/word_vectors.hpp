#pragma once

#include "semcortex/io/matrix_file.hpp"

namespace semcortex::io {

/// Whether a file, gzipped or not, is in the text format of word2vec, GloVe or fastText: a word and its
/// numbers on each line, separated by single spaces, perhaps under a line with the counts of both.
bool holds_word_vectors(const Path& path);

/// Streams such a file, and keeps the rows of those `words` that it has, labelled and ordered as asked.
/// A word that is absent as written is looked for in lower case, with underscores for spaces.
LabelledMatrix read_word_vectors(const Path& path, std::span<const std::string> words);

/// What --model reads: published vectors for `words`, or any other matrix whole.
LabelledMatrix read_model_rows(const MatrixSource& source, std::span<const std::string> words);

/// One row for each of `words`, matched as above, and NaN for those that the model lacks.
Matrix vectors_for(const MatrixSource& source, std::span<const std::string> words);

}  // namespace semcortex::io
