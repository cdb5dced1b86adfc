#include "engine/hours/statements/words.h"

#include <utf8proc.h>

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace maitre::statements {
namespace {

constexpr absl::string_view kMarks = ",.;:!?()[]-/&+@~";
// The most bytes of a tag such as "<br />".
constexpr size_t kMaxTagBytes = 8;

struct Character {
  int32_t code = 0;  // 0 at the end, and for a byte that is not UTF-8.
  size_t size = 1;
};

Character First(absl::string_view text) {
  if (text.empty()) return {};
  if (absl::ascii_isascii(text.front())) return {text.front()};
  int32_t code = 0;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), text.size(), &code);
  return size > 0 ? Character{code, static_cast<size_t>(size)} : Character{};
}

bool IsLetter(int32_t code) {
  if (code < 0x80) return absl::ascii_isalpha(code);
  const utf8proc_category_t category = utf8proc_category(code);
  return UTF8PROC_CATEGORY_LU <= category && category <= UTF8PROC_CATEGORY_MN;
}

bool IsUpper(int32_t code) {
  return code < 0x80 ? absl::ascii_isupper(code) : utf8proc_category(code) == UTF8PROC_CATEGORY_LU;
}

void AppendFolded(int32_t code, std::string& word) {
  if (code < 0x80) return word.push_back(absl::ascii_tolower(code));
  std::array<int32_t, 8> folded;
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK);
  const auto count = utf8proc_decompose_char(code, folded.data(), folded.size(), options, nullptr);
  for (int i = 0; i < count && i < std::ssize(folded); ++i) {
    uint8_t bytes[4];
    word.append(reinterpret_cast<const char*>(bytes), utf8proc_encode_char(folded[i], bytes));
  }
}

// Whether an apostrophe after these letters ends the word, as in "n'est" and "jusqu'à".
bool IsElided(absl::string_view letters) {
  return absl::EndsWith(letters, "qu") ||
         (letters.size() == 1 && absl::StrContains("cdjlmnst", letters));
}

Word TakeLetters(absl::string_view& rest) {
  Word word;
  const bool starts_upper = IsUpper(First(rest).code);
  bool after_lower = false;
  while (true) {
    const Character next = First(rest);
    if (next.code == '\'' || next.code == U'’') {
      rest.remove_prefix(next.size);
      if (IsElided(word.text)) break;
      continue;
    }
    // Text that has lost its line breaks runs on, as in "lateCons".
    if (!IsLetter(next.code) || (after_lower && IsUpper(next.code))) break;
    after_lower = !IsUpper(next.code);
    AppendFolded(next.code, word.text);
    rest.remove_prefix(next.size);
  }
  word.capitalised = starts_upper && after_lower;
  return word;
}

size_t CountDigits(absl::string_view text) {
  size_t count = 0;
  while (count < text.size() && absl::ascii_isdigit(text[count])) ++count;
  return count;
}

int ValueOf(absl::string_view digits) {
  int value = 0;
  for (const char digit : digits) value = 10 * value + (digit - '0');
  return value;
}

Word TakeNumber(absl::string_view& rest, bool is_price) {
  const absl::string_view digits = rest.substr(0, CountDigits(rest));
  rest.remove_prefix(digits.size());
  Word word = {.text = std::string(digits)};
  const char mark = rest.empty() ? ' ' : absl::ascii_tolower(rest.front());
  const size_t more = absl::StrContains(":.h", mark) ? CountDigits(rest.substr(1)) : 0;
  if (digits.size() <= 2 && more == 0) {
    word.hour = ValueOf(digits);
  } else if (digits.size() <= 2 && more == 2) {
    word.hour = ValueOf(digits);
    word.minutes = ValueOf(rest.substr(1, 2));
    word.with_h = mark == 'h';
  } else if (digits.size() <= 4 && digits.size() > 2 && absl::EndsWith(digits, "30")) {
    word.hour = ValueOf(digits) / 100;
    word.minutes = 30;
  }
  if (more > 0) {
    word.text.append(rest.data(), more + 1);
    rest.remove_prefix(more + 1);
  }
  const absl::string_view after = absl::StripPrefix(rest, " ");
  for (const absl::string_view unit : {"%", "$", "€"})
    is_price = is_price || absl::StartsWith(after, unit);
  if (is_price || word.hour > 24 || word.minutes > 59) word.hour.reset();
  return word;
}

}  // namespace

std::vector<Word> SplitWords(absl::string_view text) {
  std::vector<Word> words;
  words.reserve(text.size() / 4 + 1);
  int32_t before = 0;
  while (!text.empty()) {
    const Character next = First(text);
    if (absl::ascii_isdigit(text.front())) {
      words.push_back(TakeNumber(text, before == '$' || before == '#' || before == U'£'));
      // "9p" is 9pm.
      const bool half = !text.empty() && absl::StrContains("ap", text.front());
      if (half && !IsLetter(First(text.substr(1)).code) &&
          !absl::StartsWith(text.substr(1), ".m")) {
        words.push_back({.text = {text.front(), 'm'}});
        text.remove_prefix(1);
      }
    } else if (IsLetter(next.code)) {
      words.push_back(TakeLetters(text));
    } else if (next.code == '<' && absl::StrContains(text.substr(0, kMaxTagBytes), '>')) {
      words.push_back({.text = ";"});
      text.remove_prefix(text.find('>') + 1);
    } else {
      if (next.code == U'–' || next.code == U'—') {
        words.push_back({.text = "-"});
      } else if (next.code == '\n' || next.code == U'…') {
        words.push_back({.text = ";"});
      } else if (absl::StrContains(kMarks, text.front())) {
        words.push_back({.text = {text.front()}});
      }
      text.remove_prefix(next.size);
    }
    before = next.code;
  }
  return words;
}

}  // namespace maitre::statements
