// Text to lower-case words and sentences.
//
// A word is a run of letters and digits in any script, with apostrophes dropped. ICU splits the
// scripts that have no spaces, and an elision such as "l'heure" is two words. HTML is no word.
//
// A time is one word: "9:30 p.m." and "21:00" are "9pm", "9:30" and "9ish" are "9oclock", and
// "24/7" and "24 hours" are "24hour". A sentence ends at ".", "!", "?", a line break or a tag such
// as "<br>", even with no space after it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/text/tokeniser_version.h"
#include "engine/text/word_table.h"
#include "maitre/abi.h"

namespace maitre {

// The tokens and sentences of several texts, concatenated.
struct Tokens {
  WordTable words;
  std::vector<uint32_t> tokens;  // Ids in `words`.
  // A sentence's offsets are relative to the start of its own text.
  std::vector<MaitreSentence> sentences;
};

class Tokeniser {
 public:
  // `bytes` is about how much text will be added.
  explicit Tokeniser(size_t bytes, TokeniserVersion version = kTokeniserVersion);

  void Add(absl::string_view text);

  const Tokens& result() const { return result_; }

  // Hands over the tokens and sentences so far. The words stay, and later texts add to them.
  Tokens TakeTexts();
  WordTable TakeWords() && { return std::move(result_.words); }

 private:
  // Each of these reads as much as it can from `at` on, appends the tokens, and returns where it
  // stopped. That is `at` if it could read nothing.
  size_t ReadPlainWords(absl::string_view text, size_t at);
  size_t ReadAnyWord(absl::string_view text, size_t at);

  // Records a sentence that starts at byte `at`, and at the token that is `tokens_ahead` after the
  // next one to be appended.
  void StartSentence(size_t tokens_ahead, size_t at);

  // `at` is where the word starts, or the run of letters that it was split from.
  void AppendWord(absl::string_view word, size_t at);

  TokeniserVersion version_;
  Tokens result_;
  std::string word_;
  size_t first_token_ = 0;  // The first token of the text that is being added.
  bool in_sentence_ = false;
};

}  // namespace maitre
