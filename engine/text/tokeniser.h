// Text to lower-case words and sentences.
//
// A word is a run of letters and digits in any script, with apostrophes dropped; an ideograph is a
// word by itself. A time is one word: "9:30 p.m." and "21:00" are "9pm", "9:30" and "9ish" are
// "9oclock", and "24/7" and "24 hours" are "24hour". A sentence ends at ".", "!", "?" or a line
// break, even with no space after it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/text/spellings.h"
#include "maitre/abi.h"

namespace maitre {

// Raised when any text would get other words or stems. A model records it.
inline constexpr uint32_t kTokeniserVersion = 1;

// Texts, one after another.
struct Tokens {
  Spellings words;
  std::vector<uint32_t> tokens;  // Ids in `words`.
  // Each counts from the start of its own text.
  std::vector<MaitreSentence> sentences;
};

class Tokeniser {
 public:
  // `bytes` is about how much text will be added.
  explicit Tokeniser(size_t bytes);

  void Add(absl::string_view text);

  const Tokens& result() const { return result_; }

  // Hands over the tokens and sentences so far. The words stay, and later texts add to them.
  Tokens TakeTexts();
  Spellings TakeWords() && { return std::move(result_.words); }

 private:
  // Each appends the tokens of what it can read from `at` on and gives their end, or else `at`.
  size_t ReadPlainWords(absl::string_view text, size_t at);
  size_t ReadAnyWord(absl::string_view text, size_t at);

  // At the token that is this many past the next one to be appended, and at this byte.
  void StartSentence(size_t tokens_ahead, size_t at);

  Tokens result_;
  std::string word_;
  size_t first_token_ = 0;  // Of the text being added.
  bool in_sentence_ = false;
};

}  // namespace maitre
