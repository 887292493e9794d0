#include "semcortex/features/vocabulary.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "semcortex/core/digest.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::features {
namespace {

static_assert(std::endian::native == std::endian::little, "keys are masked as little-endian numbers");

constexpr std::size_t longest_inline_word = 11;
constexpr std::uint32_t long_word_tail = 0xffffffff;

constexpr std::uint64_t low_bytes(Index count) {
  return count >= 8 ? ~std::uint64_t{0} : (std::uint64_t{1} << (8 * std::max<Index>(count, 0))) - 1;
}

/// For each length, the bits of a key's head and tail that belong to the word.
constexpr auto key_masks = [] {
  std::array<std::array<std::uint64_t, 2>, longest_inline_word + 1> masks{};
  for (Index length = 0; length < std::ssize(masks); ++length)
    masks[length] = {low_bytes(length), low_bytes(length - 8)};
  return masks;
}();

}  // namespace

inline Vocabulary::Slot Vocabulary::key_of_padded(std::string_view word) {
  if (word.size() > longest_inline_word) [[unlikely]]
    return {digest(word), long_word_tail};
  std::uint64_t head = 0;
  std::uint32_t tail = 0;
  std::memcpy(&head, word.data(), sizeof head);
  std::memcpy(&tail, word.data() + sizeof head, sizeof tail);
  const auto& masks = key_masks[word.size()];
  return {head & masks[0], static_cast<std::uint32_t>((tail & masks[1]) | word.size() << 24)};
}

Vocabulary::Slot Vocabulary::key_of(std::string_view word) {
  if (word.size() > longest_inline_word) return key_of_padded(word);
  std::array<char, Tokens::padding> padded{};
  word.copy(padded.data(), word.size());
  return key_of_padded({padded.data(), word.size()});
}

inline std::size_t Vocabulary::home_of(const Slot& key) const {
  return ((key.head ^ key.head >> 29) * 0x9e3779b97f4a7c15 + key.tail * 0xbf58476d1ce4e5b9) >> shift_;
}

/// The slot that holds the word, or the empty one that would.
inline std::size_t Vocabulary::place_of(const Slot& key, std::string_view spelling) const {
  for (std::size_t place = home_of(key);; place = (place + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[place];
    if (slot.id == no_word) return place;
    if (slot.head == key.head && slot.tail == key.tail &&
        (key.tail != long_word_tail || word(slot.id) == spelling))
      return place;
  }
}

WordId Vocabulary::insert(Slot key, std::string_view word) {
  const std::size_t place = place_of(key, word);
  if (slots_[place].id != no_word) return slots_[place].id;
  ensure(size() < no_word, "fewer than 2^32 different words");
  key.id = static_cast<WordId>(size());
  slots_[place] = key;
  spellings_ += word;
  starts_.push_back(std::ssize(spellings_));
  if (2 * size() > std::ssize(slots_)) grow();
  return key.id;
}

/// Reinserts in order of number: frequent words came early, and so keep their home slots.
void Vocabulary::grow() {
  std::vector<Slot> keys(size());
  for (const Slot& slot : slots_)
    if (slot.id != no_word) keys[slot.id] = slot;
  slots_.assign(slots_.size() * 2, Slot{});
  --shift_;
  for (const Slot& key : keys) slots_[place_of(key, word(key.id))] = key;
}

WordId Vocabulary::add(std::string_view word) { return insert(key_of(word), word); }

WordId Vocabulary::find(std::string_view word) const { return slots_[place_of(key_of(word), word)].id; }

void Vocabulary::add(const Tokens& batch, std::span<WordId> ids) {
  // A group's slots are all requested before the first is read, so that their cache misses overlap.
  constexpr std::size_t group = 64;
  std::array<Slot, group> keys;
  const auto spelling = [&](std::size_t i) {
    return std::string_view(batch.text + batch.tokens[i].start, batch.tokens[i].length);
  };
  for (std::size_t first = 0; first < ids.size(); first += group) {
    const std::size_t count = std::min(group, ids.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = key_of_padded(spelling(first + i));
      __builtin_prefetch(&slots_[home_of(keys[i])]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Slot& key = keys[i];
      const Slot& home = slots_[home_of(key)];
      if (home.head == key.head && home.tail == key.tail && key.tail != long_word_tail) [[likely]]
        ids[first + i] = home.id;
      else
        ids[first + i] = key.tail == 0 ? no_word : insert(key, spelling(first + i));
    }
  }
}

}  // namespace semcortex::features
