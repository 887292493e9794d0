#include "semcortex/io/wordnet.hpp"

#include <array>
#include <charconv>
#include <cstdlib>

#include "io/head.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {
namespace {

constexpr std::array wordnet_parts{"noun", "verb", "adj", "adv"};

Path wordnet_file(const Path& folder, const char* kind, const char* part) {
  return folder / fmt::format("{}.{}", kind, part);
}

/// The space-separated fields of a line of the database.
class WordnetFields {
 public:
  explicit WordnetFields(std::string_view line) : rest_(line) {}

  std::string_view next() {
    const std::string_view field(rest_.begin(), std::ranges::find(rest_, ' '));
    if (field.empty()) throw InputError("the line ends too soon");
    rest_.remove_prefix(std::min(field.size() + 1, rest_.size()));
    return field;
  }

  Index number(int base = 10) {
    const std::string_view field = next();
    int value = -1;
    std::from_chars(field.data(), field.data() + field.size(), value, base);
    if (value < 0) throw InputError("'{}' is not a number", field);
    return value;
  }

  void skip(Index count) {
    for (; count > 0; --count) next();
  }

 private:
  std::string_view rest_;
};

/// Calls `use` for each line but the licence's, which are indented.
template <class Use>
void for_each_wordnet_line(const Path& path, Use use) {
  const MappedFile file(path);
  Index number = 0;
  for (const std::string_view line : split(text_of(file.bytes()), '\n')) {
    ++number;
    try {
      if (!line.empty() && line[0] != ' ') use(WordnetFields(line));
    } catch (const InputError& error) {
      throw InputError("{}, line {}: not WordNet's format: {}", path.string(), number, error.what());
    }
  }
}

struct StoredSynset {
  Index offset = 0;
  char type = 'n';
  std::string first_word;
  std::vector<Index> parent_offsets;
  Index sense = 0;  ///< Its number among the senses of its first word.
};

StoredSynset parse_synset(WordnetFields fields) {
  StoredSynset synset;
  synset.offset = fields.number();
  fields.skip(1);
  synset.type = fields.next()[0];
  const Index words = fields.number(16);
  const std::string_view word = fields.next();
  // An adjective may end in a mark of its position, such as (p).
  synset.first_word = lower_case(word.ends_with(')') ? word.substr(0, word.rfind('(')) : word);
  fields.skip(2 * words - 1);
  for (Index pointers = fields.number(); pointers > 0; --pointers) {
    if (fields.next().starts_with('@')) {
      synset.parent_offsets.push_back(fields.number());
      fields.skip(2);
    } else {
      fields.skip(3);
    }
  }
  return synset;
}

std::string sense_name(std::string_view word, char type, Index sense) {
  return std::string(word)
      .append({'.', type, '.'})
      .append(sense < 10 ? "0" : "")
      .append(std::to_string(sense));
}

/// Reads the two files of one part of speech.
class WordnetPart {
 public:
  WordnetPart(const Path& folder, const char* part) : data_file_(wordnet_file(folder, "data", part)) {
    for_each_wordnet_line(data_file_, [&](WordnetFields fields) {
      synsets_.push_back(parse_synset(fields));
      offsets_.push_back(synsets_.back().offset);
    });
    for_each_wordnet_line(wordnet_file(folder, "index", part),
                          [&](WordnetFields fields) { add_senses(fields); });
  }

  void add_to(features::Hierarchy& hierarchy) const {
    const Index first = hierarchy.size();
    for (const StoredSynset& synset : synsets_) {
      if (synset.sense == 0)
        throw InputError("{}: synset {} is missing from the index", data_file_.string(), synset.offset);
      const Index category = hierarchy.add(sense_name(synset.first_word, synset.type, synset.sense));
      for (const Index offset : synset.parent_offsets) hierarchy.link(category, first + place_of(offset));
    }
    for (const auto& [alias, place] : aliases_) hierarchy.add_alias(alias, first + place);
  }

 private:
  [[nodiscard]] Index place_of(Index offset) const {
    const auto found = std::ranges::lower_bound(offsets_, offset);
    if (found == offsets_.end() || *found != offset)
      throw InputError("{} has no synset {}", data_file_.string(), offset);
    return found - offsets_.begin();
  }

  void add_senses(WordnetFields fields) {
    const std::string_view word = fields.next();
    const char type = fields.next()[0];
    const Index senses = fields.number();
    fields.skip(fields.number() + 2);
    for (Index sense = 1; sense <= senses; ++sense) {
      const Index place = place_of(fields.number());
      StoredSynset& synset = synsets_[place];
      if (synset.first_word == word)
        synset.sense = sense;
      else
        aliases_.emplace_back(sense_name(word, synset.type, sense), place);
      if (synset.type != type) aliases_.emplace_back(sense_name(word, type, sense), place);
    }
  }

  Path data_file_;
  std::vector<StoredSynset> synsets_;
  std::vector<Index> offsets_;
  std::vector<std::pair<std::string, Index>> aliases_;
};

}  // namespace

Path wordnet_folder(const std::optional<Path>& named) {
  const char* const from_environment = std::getenv("WNSEARCHDIR");
  const Path folder = named.value_or(from_environment != nullptr ? from_environment : "/usr/share/wordnet");
  for (const Path& place : {folder, folder / "dict"})
    if (std::filesystem::exists(place / "data.noun")) return place;
  throw InputError(
      "{}: no WordNet database here (no data.noun)\n"
      "Install the package wordnet-base, or give --wordnet the folder of WordNet 3.0.",
      folder.string());
}

std::vector<Path> wordnet_files(const Path& folder) {
  std::vector<Path> files;
  for (const char* part : wordnet_parts)
    for (const char* kind : {"data", "index"}) files.push_back(wordnet_file(folder, kind, part));
  return files;
}

std::string wordnet_version(const Path& folder) {
  std::string head = read_head(folder / "data.noun", 2048);
  const std::size_t end = head.find(" Copyright ");
  if (end == std::string::npos) return "";
  head.resize(end);
  return head.substr(head.rfind(' ') + 1);
}

features::Hierarchy read_wordnet(const Path& folder) {
  features::Hierarchy hierarchy;
  for (const char* part : wordnet_parts) WordnetPart(folder, part).add_to(hierarchy);
  return hierarchy;
}

}  // namespace semcortex::io
