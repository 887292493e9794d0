#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "semcortex/features/cooccurrence.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

enum class CorpusFormat { plain, vertical, conllu };

struct CorpusFile {
  Path path;
  Index start = 0;  ///< Among the bytes of all the files, as they are stored.
  Index size = 0;
  bool compressed = false;
  CorpusFormat format = CorpusFormat::plain;
  bool lemma_before_tag = false;  ///< As in the parsed WaCky corpora.

  /// The bytes of text that a stored byte stands for. It is generous: shares beyond an archive's end cost
  /// nothing, whereas the last share takes all that is left.
  [[nodiscard]] Index inflation() const { return !compressed ? 1 : format == CorpusFormat::plain ? 4 : 8; }
};

/// Files that are all plain or all tagged, laid end to end.
struct Corpus {
  std::vector<CorpusFile> files;
  std::vector<std::string> left_out;  ///< Plain files, such as a licence, in the folders of a tagged corpus.

  [[nodiscard]] Index bytes() const { return files.back().start + files.back().size; }
  [[nodiscard]] bool tagged() const { return files.front().format != CorpusFormat::plain; }

  /// A guess from the files' sizes.
  [[nodiscard]] Index likely_tokens() const;
};

/// Files, and folders at any depth without their hidden files. Each file's start tells its format, unless
/// `format` does.
Corpus open_corpus(std::span<const Path> paths, std::optional<CorpusFormat> format);

/// Cuts a corpus about every `share_bytes` of text. Whoever takes a share of an archive must inflate all that
/// precedes it, so an archive is cut only if it is most of the corpus.
std::vector<Index> share_starts(const Corpus& corpus, Index share_bytes);

/// Keeps its place between shares, so that shares in ascending order inflate an archive once.
class ShareReader {
 public:
  /// The corpus must outlive it.
  explicit ShareReader(const Corpus& corpus);
  ShareReader(const ShareReader&) = delete;
  ShareReader& operator=(const ShareReader&) = delete;
  ~ShareReader();

  /// Counts the tokens of a range of bytes, whose ends are moved on to the next break between words or lines.
  void count(Block bytes, features::WordCounter& counter);

 private:
  class OpenFile;
  const Corpus* corpus_;
  std::unique_ptr<OpenFile> open_;
};

/// In lower case and composed form, as words are counted.
std::string folded_word(std::string_view word);

/// Words as the user wrote them, and as they are counted.
struct WordList {
  std::vector<std::string> labels;
  std::vector<std::string> spellings;
};

/// One word a line. Refuses a repeat, and what could not be a single token of the corpus.
WordList read_word_list(const Path& path, const Corpus& corpus);

}  // namespace semcortex::io
