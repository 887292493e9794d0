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

class TokenReader {
 public:
  TokenReader(const CorpusFile& file, Index start)
      : chunks_(file.path, file.format == CorpusFormat::plain ? Cuts::between_words : Cuts::between_lines),
        tokeniser_(file.format == CorpusFormat::plain ? plain_tokeniser() : tagged_tokeniser(file)) {
    chunks_.start_from(start);
  }

  [[nodiscard]] Index position() const { return chunks_.position(); }

  /// Nothing at the end of the file.
  std::optional<features::Tokens> next(Index bytes) {
    const std::string_view chunk = chunks_.next(bytes);
    try {
      return chunk.empty() ? std::nullopt : std::optional(tokeniser_->split(chunk));
    } catch (const TextFault& fault) {
      throw chunks_.fault(fault.at, fault.what());
    }
  }

 private:
  ChunkReader chunks_;
  std::unique_ptr<Tokeniser> tokeniser_;
};

void count_file_range(const CorpusFile& file, Index start, Index end, features::WordCounter& counter) {
  TokenReader reader(file, start);
  while (reader.position() < end) {
    const auto tokens = reader.next(std::min(corpus_chunk_bytes, end - reader.position()));
    if (!tokens) break;
    counter.add(*tokens);
  }
  for (auto tokens = reader.next(64); tokens && counter.add_following(*tokens);) tokens = reader.next(64);
  counter.end_share();
}

bool is_one_plain_word(const std::string& spelling) {
  const auto tokeniser = plain_tokeniser();
  const features::Tokens words = tokeniser->split(spelling);
  return words.tokens.size() == 1 && words.tokens[0].length == spelling.size();
}

}  // namespace

void count_share(const Corpus& corpus, Block bytes, features::WordCounter& counter) {
  auto file = std::ranges::upper_bound(corpus.files, bytes.first, {}, &CorpusFile::start) - 1;
  for (; file != corpus.files.end() && file->start < bytes.end(); ++file) {
    const Index end = file->compressed ? std::numeric_limits<Index>::max() : bytes.end() - file->start;
    count_file_range(*file, std::max<Index>(bytes.first - file->start, 0), end, counter);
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
