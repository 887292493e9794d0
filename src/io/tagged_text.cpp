#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/text_kernels.hpp"
#include "io/tokeniser.hpp"
#include "semcortex/features/part_of_speech.hpp"

namespace semcortex::io {
namespace {

/// From a Penn, TreeTagger or Universal Dependencies tag in lower case.
features::PartOfSpeech part_for_tag(std::string_view tag) {
  using enum features::PartOfSpeech;
  if (tag.starts_with("nn") || tag.starts_with("np") || tag == "noun" || tag == "propn") return noun;
  if (tag.starts_with("jj") || tag.starts_with("adj")) return adjective;
  return tag.starts_with('v') ? verb : other;
}

/// The tab-separated fields of one line.
struct TaggedLine {
  const char* text = nullptr;
  std::uint32_t start = 0;
  std::span<const std::uint32_t> ends;

  /// Empty beyond the last.
  std::string_view operator[](std::size_t field) const {
    if (field >= ends.size()) return {};
    const std::uint32_t first = field == 0 ? start : ends[field - 1] + 1;
    std::uint32_t end = ends[field];
    while (end > first && (text[end - 1] == '\r' || text[end - 1] == ' ')) --end;
    return {text + first, end - first};
  }
};

bool bounds_a_sentence(std::string_view markup) {
  markup.remove_prefix(markup.starts_with("</") ? 2 : 1);
  const std::string_view name(markup.begin(), std::ranges::find_if(markup, [](char c) { return c < 'a'; }));
  return name == "s" || name == "p" || name == "text" || name == "doc";
}

/// Spells each token as its lemma and part of speech.
class TaggedTokeniser : public Tokeniser {
 public:
  explicit TaggedTokeniser(const CorpusFile& file)
      : conllu_(file.format == CorpusFormat::conllu), tag_column_(file.lemma_before_tag ? 2 : 1) {}

  features::Tokens split(std::string_view chunk) override {
    chunk_ = chunk;
    tokens_.clear();
    spelt_ = 0;
    next_foreign_ = ascii_length(chunk);
    const std::span<const std::uint32_t> ends = find_fields();
    TaggedLine line{lowered_.data(), 0, {}};
    for (auto first = ends.begin(), last = first; last != ends.end(); ++last) {
      if (lowered_[*last] != '\n') continue;
      line.ends = {first, last + 1};
      add_line(line);
      line.start = *last + 1;
      first = last + 1;
    }
    return {spellings_.data(), tokens_};
  }

 private:
  std::span<const std::uint32_t> find_fields() {
    make_room(lowered_, chunk_.size() + text_slack);
    make_room(field_ends_, chunk_.size() + text_slack);
    Index count = lower_and_find_fields(chunk_, lowered_.data(), field_ends_.data());
    lowered_[chunk_.size()] = '\n';
    if (!chunk_.ends_with('\n')) field_ends_[count++] = static_cast<std::uint32_t>(chunk_.size());
    return std::span(field_ends_).first(count);
  }

  /// Checks the encoding up to `end`, and returns whether all of it since the last call was ASCII.
  bool ascii_until(Index end) {
    if (next_foreign_ >= end) return true;
    std::string_view rest = chunk_.substr(next_foreign_);
    while (rest.data() < chunk_.data() + end) take_character(rest);
    next_foreign_ = end + ascii_length(rest);
    return false;
  }

  void add_line(const TaggedLine& line) {
    line_is_ascii_ = ascii_until(line.ends.back());
    if (line[0].empty() && line[1].empty())
      end_sentence();
    else if (conllu_)
      add_conllu(line);
    else
      add_vertical(line);
  }

  /// A range (3-4) repeats the words that follow it, and a decimal (3.1) is a word that was not said.
  void add_conllu(const TaggedLine& line) {
    const std::string_view id = line[0];
    if (id.starts_with('#')) return;
    if (line.ends.size() != 10)
      throw TextFault(&chunk_[line.start],
                      fmt::format("CoNLL-U needs 10 tab-separated columns, not {}", line.ends.size()));
    if (std::ranges::any_of(id, [](char c) { return c == '-' || c == '.'; })) return;
    add_token(line[1], line[2], line[3] == "_" ? line[4] : line[3]);
  }

  void add_vertical(const TaggedLine& line) {
    const std::string_view word = line[0];
    if (line.ends.size() > 1 && !line[1].empty()) {
      add_token(word, line[3 - tag_column_], line[tag_column_]);
    } else if (!word.starts_with('<')) {
      throw TextFault(&chunk_[line.start], "neither markup nor a word, tag and lemma separated by tabs");
    } else if (bounds_a_sentence(word)) {
      end_sentence();
    }
  }

  void add_token(std::string_view word, std::string_view lemma, std::string_view tag) {
    if (lemma.empty() || lemma == "_" || lemma == "<unknown>") lemma = word;
    if (!line_is_ascii_) lemma = folded_lemma_ = folded_word(lemma);
    make_room(spellings_, spelt_ + lemma.size() + text_slack);
    char* const out = &spellings_[spelt_];
    // A copy of fixed length needs no call.
    if (line_is_ascii_ && lemma.size() <= 32)
      std::memcpy(out, lemma.data(), 32);
    else
      lemma.copy(out, lemma.size());
    out[lemma.size()] = '-';
    out[lemma.size() + 1] = static_cast<char>(part_for_tag(tag));
    const auto length = static_cast<std::uint32_t>(lemma.size() + 2);
    tokens_.push_back({std::exchange(spelt_, spelt_ + length), length});
  }

  void end_sentence() { tokens_.push_back({0, 0}); }

  bool conllu_;
  std::size_t tag_column_;
  std::string_view chunk_;
  Index next_foreign_ = 0;  ///< The next byte that is not ASCII.
  bool line_is_ascii_ = true;
  std::vector<char> lowered_;
  std::vector<std::uint32_t> field_ends_;
  std::string folded_lemma_;
  std::vector<char> spellings_ = std::vector<char>(text_slack);
  std::uint32_t spelt_ = 0;
  std::vector<features::Token> tokens_;
};

}  // namespace

std::unique_ptr<Tokeniser> tagged_tokeniser(const CorpusFile& file) {
  return std::make_unique<TaggedTokeniser>(file);
}

}  // namespace semcortex::io
