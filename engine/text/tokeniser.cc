#include "engine/text/tokeniser.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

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

constexpr uint64_t kEachByte = 0x0101010101010101;

// The ASCII letters at the start of eight bytes, in lower case and padded with zeros, and how many
// there are.
std::pair<uint64_t, size_t> LeadingLetters(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t raw = 0;
  std::memcpy(&raw, bytes, sizeof raw);
  const uint64_t lower = (raw | 0x20 * kEachByte) & 0x7f * kEachByte;
  // Each sum carries into a byte's top bit when the byte is at or past the bound.
  const uint64_t letters =
      (lower + (0x80 - 'a') * kEachByte) & ~(lower + (0x7f - 'z') * kEachByte) & ~raw;
  const uint64_t others = ~letters & 0x80 * kEachByte;
  return {lower & (((others & -others) >> 7) - 1), std::countr_zero(others) / 8};
}

}  // namespace

Tokeniser::Tokeniser(size_t bytes)
    : recent_(std::bit_ceil(std::clamp<size_t>(bytes / 8, 16, 1 << 14))) {
  result_.tokens.reserve(bytes / 5);
}

void Tokeniser::Add(absl::string_view text) {
  const size_t first_token = result_.tokens.size();
  bool in_sentence = false;
  for (size_t at = 0; at < text.size();) {
    const Byte kind = KindOf(text[at]);
    if (kind <= Byte::kApostrophe) {
      const bool decimal_point = kind == Byte::kStop && at > 0 && at + 1 < text.size() &&
                                 KindOf(text[at - 1]) == Byte::kDigit &&
                                 KindOf(text[at + 1]) == Byte::kDigit;
      in_sentence &= kind != Byte::kStop || (decimal_point && text[at] == '.');
      ++at;
      continue;
    }
    size_t end = ReadPlainWord(text, at);
    if (end == at) end = ReadAnyWord(text, at);
    if (end == at) {
      const Character character = CharacterAt(text, at);
      in_sentence &= character.kind != Character::kStop;
      at += character.size;
      continue;
    }
    if (!in_sentence) {
      result_.sentences.push_back({static_cast<uint32_t>(result_.tokens.size() - 1 - first_token),
                                   static_cast<uint32_t>(at)});
      in_sentence = true;
    }
    at = end + (end < text.size() && text[end] == ' ');
  }
}

// Nineteen words in twenty take this path, which has no branch on the word's length.
inline size_t Tokeniser::ReadPlainWord(absl::string_view text, size_t at) {
  if (text.size() - at < 16) return at;
  const auto [head, head_size] = LeadingLetters(&text[at]);
  auto [tail, tail_size] = LeadingLetters(&text[at + 8]);
  const uint64_t has_tail = -static_cast<uint64_t>(head_size / 8);
  tail &= has_tail;
  const size_t size = head_size + (tail_size & has_tail);
  if (size == 0 || size == 16 || KindOf(text[at + size]) > Byte::kStop) return at;

  Recent& recent = recent_[(head + tail) * 0x9e3779b97f4a7c15 >> 40 & (recent_.size() - 1)];
  if (recent.head != head || recent.tail != tail) {
    const std::array letters = {head, tail};
    recent = {head, tail, IdOf({reinterpret_cast<const char*>(letters.data()), size})};
  }
  result_.tokens.push_back(recent.id);
  return at + size;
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
  if (end > at) result_.tokens.push_back(IdOf(word_));
  return end;
}

uint32_t Tokeniser::IdOf(absl::string_view word) {
  const auto [found, is_new] = ids_.try_emplace(word, result_.words.size());
  if (is_new) result_.words.emplace_back(word);
  return found->second;
}

}  // namespace maitre
