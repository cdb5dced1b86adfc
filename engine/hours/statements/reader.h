// Reads what a sentence in English, Spanish, French or German states about opening hours.
//
// The steps are in words.h, terms.h, groups.h and clauses.h, and the words of each language in a
// table in languages/. This last step turns clauses into statements.
#pragma once

#include <vector>

#include "absl/strings/string_view.h"
#include "engine/hours/statements/statement.h"

namespace maitre {

struct ReadOptions {
  // The restaurant's name, or empty. What is said of another name is about another place.
  absl::string_view name;
  // Whether to give visits too, such as "we came at 1am".
  bool visits = false;
};

// Of a longer text, only this many bytes are read.
inline constexpr size_t kMaxSentenceBytes = 1000;

// The text is a sentence, or a few that belong together. It may be any bytes. Thread-safe.
std::vector<Statement> ReadStatements(absl::string_view text, const ReadOptions& options = {});

}  // namespace maitre
