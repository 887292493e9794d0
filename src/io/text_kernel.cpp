#include <bit>
#include <cstring>

#include "io/text_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/text_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::io::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Signed, so that every byte of a multi-byte character is negative.
using Characters = hn::CappedTag<std::int8_t, 64>;
using Run = hn::Vec<Characters>;
constexpr Characters characters;

HWY_INLINE Index run_length() { return static_cast<Index>(hn::Lanes(characters)); }
HWY_INLINE Run all(char byte) { return hn::Set(characters, static_cast<std::int8_t>(byte)); }
HWY_INLINE Run load_run(const char* at) {
  return hn::LoadU(characters, reinterpret_cast<const std::int8_t*>(at));
}
HWY_INLINE void store_run(Run run, char* at) {
  hn::StoreU(run, characters, reinterpret_cast<std::int8_t*>(at));
}
HWY_INLINE auto within(Run run, char first, char last) {
  return hn::And(hn::Gt(run, all(static_cast<char>(first - 1))),
                 hn::Lt(run, all(static_cast<char>(last + 1))));
}

/// One bit for each of 64 bytes.
template <class Test>
HWY_INLINE std::uint64_t bits_where(const char* at, Test test) {
  std::uint64_t bits = 0;
  for (Index done = 0; done < 64; done += run_length()) {
    std::uint64_t part = 0;
    hn::StoreMaskBits(characters, test(load_run(at + done)), reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << done;
  }
  return bits;
}

/// Calls `use` with the place of each set bit. It makes a few surplus calls, with a place of 64, because a
/// loop whose length is hard to predict costs more than they do.
template <class Use>
HWY_INLINE void for_each_bit(std::uint64_t bits, Use use) {
  for (Index done = 0; bits != 0; done += 16)
    for (Index i = 0; i < 16; ++i, bits &= bits - 1)
      use(done + i, static_cast<std::uint32_t>(std::countr_zero(bits)));
}

Index ascii_length(std::string_view text) {
  Index at = 0;
  while (at + run_length() <= std::ssize(text) &&
         hn::AllFalse(characters, hn::Lt(load_run(&text[at]), all(0))))
    at += run_length();
  while (at < std::ssize(text) && static_cast<std::int8_t>(text[at]) >= 0) ++at;
  return at;
}

Index fold_ascii(std::string_view text, char* out) {
  Index at = 0;
  for (; at + run_length() <= std::ssize(text); at += run_length()) {
    const Run run = load_run(&text[at]);
    const Run lower = hn::Or(run, all(0x20));
    const auto line_end = hn::Or(hn::Eq(run, all('\n')), hn::Eq(run, all('\r')));
    store_run(hn::IfThenElse(within(lower, 'a', 'z'), lower, hn::IfThenElse(line_end, all('\n'), all(' '))),
              out + at);
    if (const Index other = hn::FindFirstTrue(characters, hn::Lt(run, all(0))); other >= 0) return at + other;
  }
  for (; at < std::ssize(text) && static_cast<std::int8_t>(text[at]) >= 0; ++at)
    out[at] = folded_ascii(text[at]);
  return at;
}

/// A line end counts as a word that ends where it starts. Starts and ends are listed apart, as they may lie
/// in different stretches of 64 bytes.
Index split_folded(std::string_view folded, features::Token* tokens) {
  features::Token* next_start = tokens;
  features::Token* next_end = tokens;
  std::uint64_t letter_before = 0;
  std::uint64_t line_end_before = 0;
  for (std::uint32_t at = 0; at <= folded.size(); at += 64) {
    const std::uint64_t line_ends =
        bits_where(folded.data() + at, [](Run run) { return hn::Eq(run, all('\n')); });
    const std::uint64_t letters =
        ~line_ends & ~bits_where(folded.data() + at, [](Run run) { return hn::Eq(run, all(' ')); });
    const std::uint64_t after_letter = letters << 1 | letter_before;
    const std::uint64_t starts = (letters & ~after_letter) | line_ends;
    const std::uint64_t ends = (~letters & after_letter) | line_ends << 1 | line_end_before;
    for_each_bit(starts, [&](Index i, std::uint32_t place) { next_start[i].start = at + place; });
    for_each_bit(ends, [&](Index i, std::uint32_t place) { next_end[i].length = at + place; });
    next_start += std::popcount(starts);
    next_end += std::popcount(ends);
    letter_before = letters >> 63;
    line_end_before = line_ends >> 63;
  }
  for (features::Token& token : std::span(tokens, next_start))
    token.length -= token.start + (folded[token.start] == '\n' ? 1 : 0);
  return next_start - tokens;
}

Index lower_and_find_fields(std::string_view text, char* lowered, std::uint32_t* field_ends) {
  std::memcpy(lowered, text.data(), text.size());
  std::memset(lowered + text.size(), ' ', 64);
  std::uint32_t* next = field_ends;
  for (std::uint32_t at = 0; at < text.size(); at += 64) {
    for (char* place = lowered + at; place < lowered + at + 64; place += run_length()) {
      const Run run = load_run(place);
      store_run(hn::Or(run, hn::IfThenElseZero(within(run, 'A', 'Z'), all(0x20))), place);
    }
    const std::uint64_t ends = bits_where(lowered + at, [](Run run) { return within(run, '\t', '\n'); });
    for_each_bit(ends, [&](Index i, std::uint32_t place) { next[i] = at + place; });
    next += std::popcount(ends);
  }
  return next - field_ends;
}

}  // namespace semcortex::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::io {

HWY_EXPORT(ascii_length);
HWY_EXPORT(fold_ascii);
HWY_EXPORT(split_folded);
HWY_EXPORT(lower_and_find_fields);

Index ascii_length(std::string_view text) { return HWY_DYNAMIC_DISPATCH(ascii_length)(text); }

Index fold_ascii(std::string_view text, char* out) { return HWY_DYNAMIC_DISPATCH(fold_ascii)(text, out); }

Index split_folded(std::string_view folded, features::Token* tokens) {
  return HWY_DYNAMIC_DISPATCH(split_folded)(folded, tokens);
}

Index lower_and_find_fields(std::string_view text, char* lowered, std::uint32_t* field_ends) {
  return HWY_DYNAMIC_DISPATCH(lower_and_find_fields)(text, lowered, field_ends);
}

}  // namespace semcortex::io
#endif
