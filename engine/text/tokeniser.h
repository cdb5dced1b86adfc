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
  Tokens Finish() && { return std::move(result_); }

 private:
  // A word of under 16 ASCII letters, packed into integers.
  struct Recent {
    uint64_t head = 0;
    uint64_t tail = 0;
    uint32_t id = 0;
  };

  // Each reads one word at `at`, appends its token and gives its end, or else gives `at`.
  size_t ReadPlainWord(absl::string_view text, size_t at);
  size_t ReadAnyWord(absl::string_view text, size_t at);

  uint32_t IdOf(absl::string_view word);

  Tokens result_;
  absl::flat_hash_map<std::string, uint32_t> ids_;
  std::vector<Recent> recent_;  // A cache in front of ids_, of a size that is a power of two.
  std::string word_;
};

}  // namespace maitre
