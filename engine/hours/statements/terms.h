// The second step of reading a sentence: from words to terms, which are phrases with a role.
#pragma once

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/hours/statements/vocabulary.h"
#include "engine/hours/statements/words.h"

namespace maitre::statements {

// A time as it is written.
struct Clock {
  int minute = 0;        // After midnight.
  bool settled = false;  // Whether the half of the day is known. If not, `minute` is before noon.
  bool marked = false;   // Whether it can only be a time, as "9:30" and "9pm" can but "9" cannot.
  bool of_24_hours = false;  // "9h" and "9 Uhr", which are in the morning unless that is absurd.
};

struct Term {
  bool has(int bits) const { return (value & bits) != 0; }

  Role role = Role::kWord;
  int value = 0;
  const Word* word = nullptr;  // Its first.

  // The rest is set by GroupTerms.
  Role lead = Role::kWord;  // The word before a time, days or periods: kAt, kUntil, kExcept...
  Clock clock;
  std::optional<Clock> end;  // Of a range of times.
  bool is_span = false;      // Of days, as "Tuesday to Sunday" is.
};

struct Sentence {
  const Language* language;
  std::vector<Term> terms;  // They point to the words.
};

// Looks the words up in the table of the language that knows most of them.
Sentence FindTerms(absl::Span<const Word> words);

inline constexpr size_t kLanguages = 4;

const Language& LanguageAt(size_t position);

// Calls `visit` with each phrase of each language, as the words that its table has.
void ForEachPhrase(
    absl::FunctionRef<void(size_t language, const Phrases&, absl::Span<const absl::string_view>)>
        visit);

}  // namespace maitre::statements
