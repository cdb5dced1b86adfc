#include "engine/text/tokeniser.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "absl/strings/match.h"
#include "engine/text/clock_words.h"

namespace maitre {
namespace {

enum class Byte : uint8_t { kGap, kStop, kApostrophe, kLetter, kDigit, kWide };

constexpr std::array<Byte, 256> kBytes = [] {
  std::array<Byte, 256> bytes = {};
  for (int c = 'a'; c <= 'z'; ++c) bytes[c] = bytes[c - 'a' + 'A'] = Byte::kLetter;
  for (int c = '0'; c <= '9'; ++c) bytes[c] = Byte::kDigit;
  for (int c = 0x80; c <= 0xff; ++c) bytes[c] = Byte::kWide;
  for (const char c : {'.', '!', '?', '\n'}) bytes[c] = Byte::kStop;
  bytes['\''] = Byte::kApostrophe;
  return bytes;
}();

Byte KindOf(char byte) { return kBytes[static_cast<uint8_t>(byte)]; }

struct Character {
  enum Kind { kGap, kStop, kApostrophe, kLetter, kIdeograph };
  Kind kind;
  int32_t lower;
  size_t size;
};

Character CharacterAt(absl::string_view text, size_t at) {
  switch (KindOf(text[at])) {
    case Byte::kGap:
      return {Character::kGap, 0, 1};
    case Byte::kStop:
      return {Character::kStop, 0, 1};
    case Byte::kApostrophe:
      return {Character::kApostrophe, 0, 1};
    case Byte::kLetter:
    case Byte::kDigit:
      return {Character::kLetter, text[at] | 0x20, 1};
    case Byte::kWide:
      break;
  }
  int32_t code = 0;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(&text[at]), text.size() - at, &code);
  if (size <= 0) return {Character::kGap, 0, 1};
  Character character = {Character::kGap, utf8proc_tolower(code), static_cast<size_t>(size)};
  const utf8proc_category_t category = utf8proc_category(code);
  const bool variation_selector = 0xfe00 <= code && code <= 0xfe0f;  // Follows an emoji.
  if (code == U'’') {
    character.kind = Character::kApostrophe;
  } else if (code == U'…' || code == U'。' || code == U'！' || code == U'？') {
    character.kind = Character::kStop;
  } else if (UTF8PROC_CATEGORY_LU <= category && category <= UTF8PROC_CATEGORY_ND &&
             !variation_selector) {
    character.kind = 0x3400 <= code && code <= 0x9fff ? Character::kIdeograph : Character::kLetter;
  }
  return character;
}

static_assert(std::endian::native == std::endian::little);

using Bytes = uint8_t __attribute__((vector_size(16)));
using Halves = std::array<uint64_t, 2>;

constexpr size_t kWindowBytes = 64;

Bytes BytesAt(const char* from) {
  Bytes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

// A bit for each of the 16 results of a comparison.
template <typename Comparison>
uint64_t BitsOf(Comparison results) {
  const auto gather = [](uint64_t half) {
    return (half & 0x8080808080808080) * 0x0002040810204081 >> 56;
  };
  const auto halves = std::bit_cast<Halves>(results);
  return gather(halves[0]) | gather(halves[1]) << 8;
}

// The kinds of 64 bytes, as a bit for each.
struct Window {
  explicit Window(const char* from) {
    for (size_t at = 0; at < kWindowBytes; at += sizeof(Bytes)) {
      const Bytes bytes = BytesAt(from + at);
      plain |= BitsOf(((bytes | 0x20) - 'a' < 26) | (bytes == '\'')) << at;
      stops |= BitsOf((bytes == '.') | (bytes == '!') | (bytes == '?') | (bytes == '\n')) << at;
      hard |= BitsOf((bytes - '0' < 10) | (bytes >= 0x80)) << at;
    }
  }

  uint64_t plain = 0;  // ASCII letters and apostrophes.
  uint64_t stops = 0;
  uint64_t hard = 0;  // Digits, and parts of wider characters.
};

// The first `size` of 16 plain bytes, in lower case and padded with zeros.
Halves Pack(const char* from, uint8_t size) {
  constexpr Bytes kPlaces = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return std::bit_cast<Halves>((BytesAt(from) | 0x20) & std::bit_cast<Bytes>(kPlaces < size));
}

// The bits below the lowest one that is set; all of them if none is.
uint64_t Below(uint64_t bits) { return ~bits & (bits - 1); }

}  // namespace

Tokeniser::Tokeniser(size_t bytes)
    : recent_(std::bit_ceil(std::clamp<size_t>(bytes / 16, 16, 1 << 16))) {
  result_.tokens.reserve(bytes / 5);
  ids_.reserve(recent_.size() / 4);
  result_.words.reserve(ids_.capacity());
}

void Tokeniser::Add(absl::string_view text) {
  first_token_ = result_.tokens.size();
  in_sentence_ = false;
  for (size_t at = 0; at < text.size();) {
    const Byte kind = KindOf(text[at]);
    if (kind <= Byte::kApostrophe) {
      const bool decimal_point = text[at] == '.' && at > 0 && at + 1 < text.size() &&
                                 KindOf(text[at - 1]) == Byte::kDigit &&
                                 KindOf(text[at + 1]) == Byte::kDigit;
      in_sentence_ &= kind != Byte::kStop || decimal_point;
      ++at;
      continue;
    }
    size_t end = kind == Byte::kLetter ? ReadPlainWords(text, at) : at;
    if (end == at) end = ReadAnyWord(text, at);
    if (end == at) {
      const Character character = CharacterAt(text, at);
      in_sentence_ &= character.kind != Character::kStop;
      end += character.size;
    }
    at = end;
  }
}

Tokens Tokeniser::TakeTexts() {
  Tokens texts = {.tokens = std::exchange(result_.tokens, {}),
                  .sentences = std::exchange(result_.sentences, {})};
  result_.tokens.reserve(texts.tokens.capacity());
  result_.sentences.reserve(texts.sentences.capacity());
  return texts;
}

[[gnu::always_inline]] inline void Tokeniser::AddToken(uint32_t id, size_t at) {
  if (!std::exchange(in_sentence_, true)) {
    result_.sentences.push_back(
        {static_cast<uint32_t>(result_.tokens.size() - first_token_), static_cast<uint32_t>(at)});
  }
  result_.tokens.push_back(id);
}

// Nearly all English takes this path. It finds words by the bits of a window, so it has no branch
// on a word's length, and no word waits for the one before.
size_t Tokeniser::ReadPlainWords(absl::string_view text, size_t at) {
  struct Run {
    Packed word;
    Recent* recent;
    uint8_t start;
    uint8_t size;
    bool after_stop;
  };
  std::array<Run, kWindowBytes / 2> runs;
  std::array<char, kWindowBytes + sizeof(Bytes)> padded;
  const size_t slots = recent_.size() - 1;
  while (true) {
    const size_t first = at;
    const char* bytes = text.data() + first;
    if (text.size() - first < padded.size()) {
      padded.fill(' ');
      text.copy(padded.data(), padded.size(), first);
      bytes = padded.data();
    }
    const Window window(bytes);
    uint64_t stops = window.stops;
    uint64_t starts = window.plain & ~(window.plain << 1);
    uint64_t ends = ~window.plain & (window.plain << 1) & Below(window.hard);
    // The cache is fetched from for all the window's words, before any is looked at.
    size_t count = 0;
    for (; ends != 0; starts &= starts - 1, ends &= ends - 1) {
      const uint8_t start = std::countr_zero(starts);
      const uint8_t size = std::countr_zero(ends) - start;
      if (size >= sizeof(Packed)) break;
      const Packed word = Pack(bytes + start, size);
      Recent* const recent = &recent_[(word[0] + word[1]) * 0x9e3779b97f4a7c15 >> 48 & slots];
      __builtin_prefetch(recent);
      __builtin_prefetch(&recent->id);
      runs[count++] = {word, recent, start, size, (stops & Below(starts)) != 0};
      stops &= ~Below(starts);
    }
    for (const auto& [word, recent, start, size, after_stop] : std::span(runs).first(count)) {
      const bool known = ((recent->word[0] ^ word[0]) | (recent->word[1] ^ word[1])) == 0;
      if (!known && !Remember(word, size, *recent)) return at;
      in_sentence_ &= !after_stop;
      AddToken(recent->id, first + start);
      at = first + start + size;
    }
    if (at == first || window.hard != 0 || first + kWindowBytes > text.size()) return at;
  }
}

size_t Tokeniser::ReadAnyWord(absl::string_view text, size_t at) {
  word_.clear();
  size_t end = KindOf(text[at]) == Byte::kDigit ? ReadClockWord(text, at, word_) : at;
  for (size_t next = at, last = word_.empty() ? text.size() : at; next < last;) {
    const Character character = CharacterAt(text, next);
    next += character.size;
    if (character.kind == Character::kApostrophe && !word_.empty() && end + character.size == next)
      continue;
    const bool ideograph = character.kind == Character::kIdeograph;
    if (character.kind != Character::kLetter && !(ideograph && word_.empty())) break;
    uint8_t bytes[4];
    word_.append(reinterpret_cast<const char*>(bytes),
                 utf8proc_encode_char(character.lower, bytes));
    end = next;
    if (ideograph) break;
  }
  if (end > at) AddToken(IdOf(word_), at);
  return end;
}

bool Tokeniser::Remember(const Packed& word, size_t size, Recent& recent) {
  absl::string_view letters(reinterpret_cast<const char*>(word.data()), size);
  if (BitsOf(std::bit_cast<Bytes>(word) == '\'') != 0) {
    if (letters.front() == '\'' || absl::StrContains(letters, "''")) return false;
    word_.assign(letters.data(), size);
    std::erase(word_, '\'');
    letters = word_;
  }
  recent = {word, IdOf(letters)};
  return true;
}

uint32_t Tokeniser::IdOf(absl::string_view word) {
  const uint32_t next = result_.words.size();
  const auto [found, is_new] = ids_.try_emplace(word, next);
  if (!is_new) return found->second;
  result_.words.emplace_back(word);
  return next;
}

}  // namespace maitre
