// Text to lower-case words and sentences.
//
// A word is a run of letters and digits in any script, with apostrophes dropped; an ideograph is a
// word by itself. A time is one word: "9:30 p.m." and "21:00" are "9pm", "9:30" and "9ish" are
// "9oclock", and "24/7" and "24 hours" are "24hour". A sentence ends at ".", "!", "?" or a line
// break, even with no space after it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "maitre/abi.h"

namespace maitre {

// Raised when any text would get other words or stems. A model records it.
inline constexpr uint32_t kTokeniserVersion = 1;

// Texts, one after another.
struct Tokens {
  std::vector<std::string> words;  // Distinct, in order of first use.
  std::vector<uint32_t> tokens;    // Positions in `words`.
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
  std::vector<std::string> TakeWords() && { return std::move(result_.words); }

 private:
  // Up to 15 ASCII letters and apostrophes, in lower case and padded with zeros.
  using Packed = std::array<uint64_t, 2>;

  struct Recent {
    Packed word = {};
    uint32_t id = 0;
  };

  // Each appends the tokens of what it can read from `at` on and gives their end, or else `at`.
  size_t ReadPlainWords(absl::string_view text, size_t at);
  size_t ReadAnyWord(absl::string_view text, size_t at);

  // Makes `recent` stand for a word. False if its apostrophes need ReadAnyWord.
  bool Remember(const Packed& word, size_t size, Recent& recent);

  void AddToken(uint32_t id, size_t at);
  uint32_t IdOf(absl::string_view word);

  Tokens result_;
  absl::flat_hash_map<std::string, uint32_t> ids_;
  std::vector<Recent> recent_;  // A cache in front of ids_, of a size that is a power of two.
  std::string word_;
  size_t first_token_ = 0;  // Of the text being added.
  bool in_sentence_ = false;
};

}  // namespace maitre
