#include "semcortex/io/corpus.hpp"

#include <algorithm>
#include <set>

#include "io/chunk_reader.hpp"
#include "io/tokeniser.hpp"
#include "semcortex/io/text_file.hpp"

namespace semcortex::io {
namespace {

/// Small enough for a chunk and its tokens to stay in the cache.
constexpr Index corpus_chunk_bytes = 1 << 15;

bool is_one_plain_word(const std::string& spelling) {
  const auto tokeniser = plain_tokeniser();
  const features::Tokens words = tokeniser->split(spelling);
  return words.tokens.size() == 1 && words.tokens[0].length == spelling.size();
}

}  // namespace

class ShareReader::OpenFile {
 public:
  explicit OpenFile(const CorpusFile& file)
      : file_(&file),
        chunks_(file.path, file.format == CorpusFormat::plain ? Cuts::between_words : Cuts::between_lines),
        tokeniser_(file.format == CorpusFormat::plain ? plain_tokeniser() : tagged_tokeniser(file)) {}

  [[nodiscard]] bool reaches(const CorpusFile& file, Index start) const {
    return &file == file_ && start >= end_;
  }

  void count(Index start, Index end, features::WordCounter& counter) {
    chunks_.skip_to(start);
    end_ = end;
    while (chunks_.position() < end) {
      const std::string_view chunk = chunks_.next(std::min(corpus_chunk_bytes, end - chunks_.position()));
      if (chunk.empty()) break;
      counter.add(tokens_of(chunk));
    }
    // The last windows reach into the next share, which may be ours too.
    for (Index ahead = 0;;) {
      const std::string_view chunk = chunks_.peek(ahead, 64);
      if (chunk.empty() || !counter.add_following(tokens_of(chunk))) break;
      ahead += std::ssize(chunk);
    }
    counter.end_share();
  }

 private:
  features::Tokens tokens_of(std::string_view chunk) {
    try {
      return tokeniser_->split(chunk);
    } catch (const TextFault& fault) {
      throw chunks_.fault(fault.at, fault.what());
    }
  }

  const CorpusFile* file_;
  ChunkReader chunks_;
  std::unique_ptr<Tokeniser> tokeniser_;
  Index end_ = 0;
};

ShareReader::ShareReader(const Corpus& corpus) : corpus_(&corpus) {}

ShareReader::~ShareReader() = default;

void ShareReader::count(Block bytes, features::WordCounter& counter) {
  auto file = std::ranges::upper_bound(corpus_->files, bytes.first, {}, &CorpusFile::start) - 1;
  for (; file != corpus_->files.end() && file->start < bytes.end(); ++file) {
    const Index start = std::max<Index>(bytes.first - file->start, 0) * file->inflation();
    const Index end = bytes.end() - file->start;
    if (!open_ || !open_->reaches(*file, start)) open_ = std::make_unique<OpenFile>(*file);
    open_->count(start, end < file->size ? end * file->inflation() : std::numeric_limits<Index>::max(),
                 counter);
  }
}

WordList read_word_list(const Path& path, const Corpus& corpus) {
  WordList list{read_lines(path), {}};
  if (list.labels.empty()) throw InputError("{}: has no words", path.string());
  std::set<std::string> seen;
  for (const std::string& label : list.labels) {
    const std::string& spelling = list.spellings.emplace_back(folded_word(label));
    if (!seen.insert(spelling).second) throw InputError("{}: '{}' is listed twice", path.string(), label);
    if (!corpus.tagged() && !is_one_plain_word(spelling)) {
      throw InputError(
          "{}: '{}' is not one word\nList one word a line. In plain text a word is a run of letters.",
          path.string(), label);
    }
  }
  return list;
}

}  // namespace semcortex::io
