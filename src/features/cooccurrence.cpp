#include "semcortex/features/cooccurrence.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "semcortex/core/error.hpp"

namespace semcortex::features {
namespace {

void put_bytes(std::vector<std::byte>& bytes, const void* source, std::size_t size) {
  bytes.resize(bytes.size() + size);
  std::copy_n(static_cast<const std::byte*>(source), size, std::span(bytes).last(size).begin());
}

template <class T>
void put_value(std::vector<std::byte>& bytes, const T& value) {
  put_bytes(bytes, &value, sizeof value);
}

template <class T>
void put_list(std::vector<std::byte>& bytes, std::span<const T> values) {
  put_value(bytes, values.size());
  put_bytes(bytes, values.data(), values.size_bytes());
}

void take_bytes(std::span<const std::byte>& bytes, void* destination, std::size_t size) {
  ensure(size <= bytes.size(), "whole counts in a checkpoint");
  std::copy_n(bytes.begin(), size, static_cast<std::byte*>(destination));
  bytes = bytes.subspan(size);
}

template <class T>
T take_value(std::span<const std::byte>& bytes) {
  T value{};
  take_bytes(bytes, &value, sizeof value);
  return value;
}

template <class T>
std::vector<T> take_list(std::span<const std::byte>& bytes) {
  std::vector<T> values(take_value<std::size_t>(bytes));
  take_bytes(bytes, values.data(), values.size() * sizeof(T));
  return values;
}

}  // namespace

inline std::size_t PairCounts::home_of(const PairCount& pair) const {
  const std::uint64_t mixed = pair.first * 0x9e3779b97f4a7c15 + pair.second * 0xbf58476d1ce4e5b9;
  return (mixed ^ mixed >> 32) * 0x94d049bb133111eb >> 24 & (slots_.size() - 1);
}

inline void PairCounts::insert(const PairCount& pair) {
  for (std::size_t place = home_of(pair);; place = (place + 1) & (slots_.size() - 1)) {
    PairCount& slot = slots_[place];
    if (slot.count != 0 && (slot.first != pair.first || slot.second != pair.second)) continue;
    size_ += slot.count == 0 ? 1 : 0;
    slot = {pair.first, pair.second, slot.count + pair.count};
    return;
  }
}

void PairCounts::reserve(Index pairs) {
  if (4 * pairs <= 3 * std::ssize(slots_)) return;
  size_ = 0;
  for (const PairCount& pair :
       std::exchange(slots_, std::vector<PairCount>(std::bit_ceil<std::size_t>(pairs * 4 / 3 + 1))))
    if (pair.count != 0) insert(pair);
}

void PairCounts::settle() {
  reserve(size_ + std::ssize(waiting_));
  constexpr std::size_t ahead = 24;
  for (std::size_t i = 0; i < waiting_.size(); ++i) {
    if (i + ahead < waiting_.size()) __builtin_prefetch(&slots_[home_of(waiting_[i + ahead])]);
    insert(waiting_[i]);
  }
  waiting_.clear();
}

// Targets and then contexts take the first numbers, so that one comparison recognises each.
WordCounter::WordCounter(Vocabulary targets, Index window, std::span<const std::string> contexts)
    : words_(std::move(targets)), targets_end_(static_cast<WordId>(words_.size())), window_(window) {
  for (const std::string& context : contexts) words_.add(context);
  if (!contexts.empty()) contexts_end_ = static_cast<WordId>(words_.size());
  look_up({}, {});
}

void WordCounter::look_up(const Tokens& batch, std::span<WordId> ids) {
  words_.add(batch, ids);
  frequencies_.resize(words_.size());
  lost_neighbours_.resize(words_.size());
}

inline void WordCounter::count_pair(WordId one, WordId other) {
  if (std::max(one, other) < contexts_end_) pairs_.add(one, other, 1);
}

void WordCounter::add(const Tokens& batch) {
  Index first_new = std::ssize(open_);
  open_.resize(open_.size() + batch.tokens.size());
  look_up(batch, std::span(open_).subspan(first_new));
  auto start = open_.begin();
  for (auto end = start; (end = std::find(start, open_.end(), no_word)) != open_.end(); start = end + 1) {
    count_sentence({start, end}, std::exchange(first_new, 0));
    close_sentence({start, end});
  }
  count_sentence({start, open_.end()}, first_new);
  open_.erase(open_.begin(), open_.end() - std::min<Index>(window_, open_.end() - start));
}

/// Counts the tokens from `first_new` on, and the pairs whose later token is one of them.
void WordCounter::count_sentence(std::span<const WordId> ids, Index first_new) {
  const Index size = std::ssize(ids);
  for (Index at = first_new; at < std::min(size, window_); ++at) lost_neighbours_[ids[at]] += window_ - at;
  for (const WordId id : ids.subspan(first_new)) ++frequencies_[id];
  const WordId targets_end = targets_end_;
  for (Index at = 0; at < size; ++at) {
    if (ids[at] >= targets_end) continue;
    for (Index later = std::max(at + 1, first_new); later <= std::min(at + window_, size - 1); ++later)
      count_pair(ids[at], ids[later]);
    if (at < first_new) continue;
    for (Index earlier = std::max<Index>(at - window_, 0); earlier < at; ++earlier)
      if (ids[earlier] >= targets_end) count_pair(ids[earlier], ids[at]);
  }
}

void WordCounter::close_sentence(std::span<const WordId> ids) {
  for (Index after = 0; after < std::min(window_, std::ssize(ids)); ++after)
    lost_neighbours_[ids[ids.size() - 1 - after]] += window_ - after;
}

/// Both shares count the cut as the end of a sentence. Here the pairs across it are given back.
bool WordCounter::add_following(const Tokens& batch) {
  for (std::size_t next = 0; next < batch.tokens.size(); ++next, ++following_) {
    if (batch.tokens[next].length == 0 || following_ == window_ || open_.empty()) return false;
    WordId later = no_word;
    look_up({batch.text, batch.tokens.subspan(next, 1)}, {&later, 1});
    for (const WordId earlier : std::span(open_).last(std::min(window_ - following_, std::ssize(open_)))) {
      --lost_neighbours_[earlier];
      --lost_neighbours_[later];
      if (std::min(earlier, later) < targets_end_) count_pair(earlier, later);
    }
  }
  return following_ < window_ && !open_.empty();
}

void WordCounter::end_share() {
  close_sentence(open_);
  open_.clear();
  following_ = 0;
  pairs_.settle();
}

std::vector<std::byte> WordCounter::saved() const {
  const std::string_view text = words_.spellings();
  ensure(text.size() < no_word, "under 4 GB of different words");
  std::vector<Token> tokens(words_.size());
  for (Index id = 0; id < words_.size(); ++id)
    tokens[id] = {static_cast<std::uint32_t>(words_.word(id).data() - text.data()),
                  static_cast<std::uint32_t>(words_.word(id).size())};
  std::vector<std::byte> bytes;
  bytes.reserve(text.size() + 24 * tokens.size() + sizeof(PairCount) * pairs_.size() + 64);
  put_list<char>(bytes, text);
  put_list<Token>(bytes, tokens);
  put_list<Index>(bytes, frequencies_);
  put_list<Index>(bytes, lost_neighbours_);
  for (const PairCount& pair : pairs_.slots())
    if (pair.count != 0) put_value(bytes, pair);
  return bytes;
}

void WordCounter::absorb(std::span<const std::byte> saved) {
  std::vector<char> text = take_list<char>(saved);
  text.resize(text.size() + Tokens::padding);
  const std::vector<Token> tokens = take_list<Token>(saved);
  std::vector<WordId> ids(tokens.size());
  look_up({text.data(), tokens}, ids);
  for (std::vector<Index>* sums : {&frequencies_, &lost_neighbours_}) {
    const std::vector<Index> counts = take_list<Index>(saved);
    for (std::size_t i = 0; i < ids.size(); ++i) (*sums)[ids[i]] += counts[i];
  }
  // The pairs come in order of hash, which would pile them up in a table that was still growing.
  pairs_.reserve(std::ssize(saved) / Index{sizeof(PairCount)});
  while (!saved.empty()) {
    const auto pair = take_value<PairCount>(saved);
    pairs_.add(ids[pair.first], ids[pair.second], pair.count);
  }
  pairs_.settle();
}

}  // namespace semcortex::features
