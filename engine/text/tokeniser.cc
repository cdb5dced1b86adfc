#include "engine/text/tokeniser.h"

#include <utf8proc.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "engine/text/characters.h"
#include "engine/text/clock_words.h"
#include "engine/text/word_breaks.h"

namespace maitre {
namespace {

using Bytes = uint8_t __attribute__((vector_size(16)));

constexpr size_t kWindowBytes = 64;
constexpr size_t kWordsAtOnce = 256;
constexpr uint64_t kLastBit = uint64_t{1} << (kWindowBytes - 1);

Bytes BytesAt(const char* from) {
  Bytes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

// A bit for each of the 16 results of a comparison.
template <typename Comparison>
uint64_t BitsOf(Comparison results) {
#ifdef __SSE2__
  return static_cast<uint16_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(results)));
#else
  const auto gather = [](uint64_t half) {
    return (half & 0x8080808080808080) * 0x0002040810204081 >> 56;
  };
  const auto halves = std::bit_cast<std::array<uint64_t, 2> >(results);
  return gather(halves[0]) | gather(halves[1]) << 8;
#endif
}

// The bits below the lowest one that is set; all of them if none is.
uint64_t Below(uint64_t bits) { return ~bits & (bits - 1); }

// Classifies 64 bytes of text. Each mask has one bit for each byte.
struct Window {
  explicit Window(const char* from) {
    uint64_t letters = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < kWindowBytes; at += sizeof(Bytes)) {
      const Bytes bytes = BytesAt(from + at);
      letters |= BitsOf((bytes | 0x20) - 'a' < 26) << at;
      apostrophes |= BitsOf(bytes == '\'') << at;
      stops |= BitsOf((bytes == '.') | (bytes == '!') | (bytes == '?') | (bytes == '\n')) << at;
      special |= BitsOf((bytes - '0' < 10) | (bytes == '&') | (bytes == '<') | (bytes >= 0x80))
                 << at;
    }
    inner_apostrophes = apostrophes & letters << 1 & letters >> 1;
    plain = letters | inner_apostrophes;
  }

  uint64_t starts() const { return plain & ~(plain << 1); }

  // A bit for the byte after each word. It stops at the first word that might go on with a digit, a
  // non-ASCII character or markup, or past the window.
  uint64_t ends() const {
    const uint64_t all = ~plain & plain << 1;
    return all & Below(special | (all & apostrophes & (special >> 1 | kLastBit)));
  }

  uint64_t apostrophes = 0;
  uint64_t inner_apostrophes = 0;  // Apostrophes between letters.
  uint64_t plain = 0;              // ASCII letters, and joints.
  uint64_t stops = 0;
  uint64_t special = 0;  // Digits, parts of wider characters, and what may start markup.
};

// The first `size` of 16 letters and apostrophes, in lower case.
ShortWord Pack(const char* from, size_t size) {
  static constexpr char kMask[2 * sizeof(Bytes)] =
      "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
  return std::bit_cast<ShortWord>((BytesAt(from) | 0x20) & BytesAt(&kMask[sizeof(Bytes) - size]));
}

// Like Pack, but leaves out the byte at `place`.
ShortWord PackWithout(const char* from, size_t size, size_t place) {
  const Bytes before = std::bit_cast<Bytes>(Pack(from, place));
  const Bytes after =
      std::bit_cast<Bytes>(Pack(from + 1, size - 1)) ^ std::bit_cast<Bytes>(Pack(from + 1, place));
  return std::bit_cast<ShortWord>(before | after);
}

}  // namespace

Tokeniser::Tokeniser(size_t bytes, TokeniserVersion version)
    : version_(version), result_{WordTable(std::min<size_t>(bytes / 20, 1 << 15))} {
  result_.tokens.reserve(bytes / 5);
  result_.sentences.reserve(bytes / 50);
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
      const Character character = CharacterAt(text, at, version_);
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

inline void Tokeniser::StartSentence(size_t tokens_ahead, size_t at) {
  const size_t token = result_.tokens.size() + tokens_ahead - first_token_;
  result_.sentences.push_back({static_cast<uint32_t>(token), static_cast<uint32_t>(at)});
  in_sentence_ = true;
}

// The fast path, for words of ASCII letters. It finds the words in a window from its bit masks, so
// it needs no branch on a word's length.
size_t Tokeniser::ReadPlainWords(absl::string_view text, size_t at) {
  std::array<ShortWord, kWordsAtOnce> words;
  std::array<char, kWindowBytes + sizeof(Bytes)> padded;
  size_t count = 0;
  for (bool more = true; more && count + kWindowBytes / 2 <= words.size();) {
    const char* bytes = text.data() + at;
    if (text.size() - at < padded.size()) {
      padded.fill(' ');
      text.copy(padded.data(), padded.size(), at);
      bytes = padded.data();
    }
    const Window window(bytes);
    // Finds the words that start a sentence. In the addition, a carry runs from each stop through
    // the gap after it, and lands on the first letter of the next word.
    const uint64_t sentence_starts =
        ((~window.plain + window.stops) | uint64_t{!in_sentence_}) & window.starts();
    size_t end = 0;
    for (uint64_t starts = window.starts(), ends = window.ends(); ends != 0;
         starts &= starts - 1, ends &= ends - 1) {
      const size_t start = std::countr_zero(starts);
      const size_t size = std::countr_zero(ends) - start;
      if (size > ShortWord::kLongest) break;
      words[count] = Pack(bytes + start, size);
      if (((window.inner_apostrophes | sentence_starts) & Below(ends)) >> start != 0) {
        const uint64_t inner_apostrophes = (window.inner_apostrophes & Below(ends)) >> start;
        if ((inner_apostrophes & (inner_apostrophes - 1)) != 0) break;
        if (inner_apostrophes != 0) {
          const size_t place = std::countr_zero(inner_apostrophes);
          if (IsElision({bytes + start, place}, bytes[start + place + 1] | 0x20)) break;
          words[count] = PackWithout(bytes + start, size, place);
        }
        if ((sentence_starts >> start & 1) != 0) StartSentence(count, at + start);
      }
      ++count;
      end = start + size;
    }
    more = end > 0 && window.special == 0 && at + kWindowBytes <= text.size();
    at += end;
  }
  std::vector<uint32_t>& tokens = result_.tokens;
  tokens.resize(tokens.size() + count);
  result_.words.Add({words.data(), count}, tokens.data() + tokens.size() - count);
  return at;
}

size_t Tokeniser::ReadAnyWord(absl::string_view text, size_t at) {
  word_.clear();
  const bool multilingual = version_ != TokeniserVersion::kEnglishOnly;
  size_t end = at;
  if (KindOf(text[at]) == Byte::kDigit) {
    if (multilingual) end = ReadForeignClockWord(text, at, word_);
    if (end == at) end = ReadClockWord(text, at, word_);
  }
  bool needs_breaking = false;
  for (size_t next = at, last = word_.empty() ? text.size() : at; next < last;) {
    const Character character = CharacterAt(text, next, version_);
    const bool after_apostrophe = next != end;
    // In a script with no spaces, a time may follow a word at once.
    if (needs_breaking && KindOf(text[next]) == Byte::kDigit) break;
    next += character.size;
    if (character.kind == Character::kApostrophe && !word_.empty() && !after_apostrophe) continue;
    const bool ideograph = character.kind == Character::kIdeograph;
    if (character.kind != Character::kLetter && !(ideograph && word_.empty())) break;
    if (multilingual && after_apostrophe && IsElision(word_, character.lower)) break;
    needs_breaking |= multilingual && NeedsWordBreaking(character.lower);
    uint8_t bytes[4];
    word_.append(reinterpret_cast<const char*>(bytes),
                 utf8proc_encode_char(character.lower, bytes));
    end = next;
    if (ideograph) break;
  }
  if (needs_breaking) {
    for (const std::string& word : BreakWords(word_)) AppendWord(word, at);
  } else if (end != at) {
    AppendWord(word_, at);
  }
  return end;
}

void Tokeniser::AppendWord(absl::string_view word, size_t at) {
  if (!in_sentence_) StartSentence(0, at);
  result_.tokens.push_back(result_.words.Add(word));
}

}  // namespace maitre
