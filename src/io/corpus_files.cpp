#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "io/head.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/corpus.hpp"

namespace semcortex::io {
namespace {

bool looks_like_a_tag(std::string_view field) {
  const auto has = [&](char first, char last) {
    return std::ranges::any_of(field, [&](char c) { return c >= first && c <= last; });
  };
  return has('A', 'Z') && field.size() <= 12 && !has(' ', ' ') && (!has('a', 'z') || field == "IN/that");
}

/// What the first lines of a file look like.
struct LineCensus {
  Index markup = 0;
  Index comments = 0;
  Index others = 0;
  Index conllu = 0;
  Index tag_second = 0;
  Index tag_third = 0;

  void add(std::string_view line) {
    const std::vector<std::string_view> fields = split(line, '\t');
    if (fields.size() == 1 && line.starts_with('<') && line.ends_with('>')) {
      ++markup;
    } else if (fields.size() == 1 && line.starts_with('#')) {
      ++comments;
    } else if (!line.empty()) {
      ++others;
      if (fields.size() >= 8 && to_integer(fields[0])) ++conllu;
      if (fields.size() >= 2 && looks_like_a_tag(fields[1])) ++tag_second;
      if (fields.size() >= 3 && looks_like_a_tag(fields[2])) ++tag_third;
    }
  }

  [[nodiscard]] CorpusFormat format() const {
    if (2 * conllu > others) return CorpusFormat::conllu;
    return 2 * std::max(tag_second, tag_third) > others ? CorpusFormat::vertical : CorpusFormat::plain;
  }
};

CorpusFile examine_corpus_file(const Path& path, std::optional<CorpusFormat> format) {
  InputStream stream(path);
  const std::string head = read_head(stream, 1 << 14);
  if (const std::size_t zero = head.find('\0'); zero != std::string::npos) {
    throw InputError(
        "{}, byte {}: a zero byte, so this is not UTF-8 text\n"
        "Convert UTF-16 to UTF-8, and unpack any archive other than plain gzip.",
        path.string(), zero);
  }
  LineCensus census;
  for (const std::string_view line : split(without_byte_order_mark(head), '\n')) census.add(trimmed(line));
  return {.path = path,
          .size = head.empty() ? 0 : static_cast<Index>(std::filesystem::file_size(path)),
          .compressed = stream.compressed(),
          .format = format.value_or(census.format()),
          .lemma_before_tag = census.tag_third > census.tag_second};
}

std::vector<Path> visible_files_in(const Path& folder) {
  namespace fs = std::filesystem;
  std::vector<Path> files;
  try {
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink), end;
         entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.'))
        entry.disable_recursion_pending();
      else if (!entry->is_directory())
        files.push_back(entry->path());
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError("{}: cannot be listed: {}", folder.string(), error.code().message());
  }
  std::ranges::sort(files);
  return files;
}

bool is_plain_file(const CorpusFile& file) { return file.format == CorpusFormat::plain; }

/// A little plain text in a folder of tagged text is about the corpus, and not part of it.
void leave_out_notes(std::vector<CorpusFile>& files, std::vector<std::string>& left_out) {
  Index plain_bytes = 0;
  Index tagged_bytes = 0;
  for (const CorpusFile& file : files) (is_plain_file(file) ? plain_bytes : tagged_bytes) += file.size;
  if (plain_bytes >= tagged_bytes) return;
  for (const CorpusFile& file : files)
    if (is_plain_file(file)) left_out.push_back(file.path.string());
  std::erase_if(files, is_plain_file);
}

void check_corpus_files(const std::vector<CorpusFile>& files) {
  std::set<Path> seen;
  for (const CorpusFile& file : files)
    if (!seen.insert(std::filesystem::canonical(file.path)).second)
      throw InputError("{}: is in the corpus twice", file.path.string());
  const auto plain = std::ranges::find_if(files, is_plain_file);
  const auto tagged = std::ranges::find_if_not(files, is_plain_file);
  if (plain != files.end() && tagged != files.end()) {
    throw InputError("{} is plain text but {} is tagged\nGive files of one kind, or set --format.",
                     plain->path.string(), tagged->path.string());
  }
}

}  // namespace

Index Corpus::likely_tokens() const {
  constexpr std::array bytes_per_token{6, 18, 60};
  Index tokens = 0;
  for (const CorpusFile& file : files)
    tokens += file.size * (file.compressed ? 3 : 1) / bytes_per_token[static_cast<std::size_t>(file.format)];
  return tokens;
}

Corpus open_corpus(std::span<const Path> paths, std::optional<CorpusFormat> format) {
  Corpus corpus;
  for (const Path& path : paths) {
    std::vector<CorpusFile> files;
    for (const Path& file : std::filesystem::is_directory(path) ? visible_files_in(path) : std::vector{path})
      files.push_back(examine_corpus_file(file, format));
    std::erase_if(files, [](const CorpusFile& file) { return file.size == 0; });
    leave_out_notes(files, corpus.left_out);
    corpus.files.append_range(files);
  }
  if (corpus.files.empty()) throw InputError("{}: holds no text", paths.front().string());
  check_corpus_files(corpus.files);
  Index start = 0;
  for (CorpusFile& file : corpus.files) file.start = std::exchange(start, start + file.size);
  return corpus;
}

std::vector<Index> share_starts(const Corpus& corpus, Index share_bytes) {
  std::vector<Index> starts;
  Index next = 0;
  for (const CorpusFile& file : corpus.files) {
    const Index end = file.start + file.size;
    const bool whole = file.compressed && 2 * file.size <= corpus.bytes();
    const Index step = whole ? share_bytes : divide_up(share_bytes, file.inflation());
    for (; next < end && (!whole || next == file.start); next += step) starts.push_back(next);
    next = std::max(next, end);
  }
  return starts;
}

}  // namespace semcortex::io
