// Written hours as a row of words, numbers and signs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "engine/records/hours_text/folding.h"
#include "engine/records/hours_text/vocabulary.h"

namespace maitre::hours_text {

struct Token {
  Kind kind = Kind::kEnd;
  bool spaced = false;      // A space comes before it.
  bool after_from = false;  // As the time in "from 18:00".
  int value = 0;            // A number, the hour of a clock, or what Kind says.
  int minute = 0;           // Of a clock. It is 60 for "23:59:59".
  int digits = 0;           // Of a number, or of the hour of a clock.
  uint32_t begin = 0;       // Bytes of the text as it was written.
  uint32_t end = 0;
};

// The tokens of one text, and how far they have been read.
class Tokens {
 public:
  // Words are looked up in `language`, if there is one, and in English. The text must
  // outlive the tokens.
  Tokens(const FoldedText& text, const Vocabulary* language);

  // The words that are in neither vocabulary, folded, and how many are in that of `language`.
  const std::vector<absl::string_view>& other_words() const { return other_words_; }
  int words_of_language() const { return words_of_language_; }

  // Whether any time has "am" or "pm", and whether any hour is from 13 to 24.
  bool has_halves() const { return has_halves_; }
  bool has_late_hours() const { return has_late_hours_; }

  // Past the last token there are only those of the kind kEnd.
  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
  }
  bool Is(Kind kind, size_t ahead = 0) const { return Peek(ahead).kind == kind; }
  const Token& Next() { return tokens_[std::min(position_++, tokens_.size() - 1)]; }
  bool Take(Kind kind) {
    if (!Is(kind)) return false;
    ++position_;
    return true;
  }

  size_t position() const { return position_; }
  void MoveTo(size_t position) { position_ = position; }

  // What was written from the token at `first` up to the next one.
  absl::string_view WrittenSince(size_t first) const;

  // INVALID_ARGUMENT, which quotes the text and the place of the next token.
  absl::Status Refuse(absl::string_view cause) const;

 private:
  Token ReadWord(absl::string_view& rest, const Vocabulary* language, bool spaced);
  void Append(const Token& token);
  Kind KindFromEnd(size_t back) const;

  absl::string_view written_;
  absl::InlinedVector<Token, 8> tokens_;
  size_t position_ = 0;
  std::vector<absl::string_view> other_words_;
  int words_of_language_ = 0;
  bool has_halves_ = false;
  bool has_late_hours_ = false;
};

}  // namespace maitre::hours_text
