// The languages that get stems of their own, and which of them a review is in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/text/word_table.h"
#include "maitre/abi.h"

namespace maitre {

enum class Language : uint8_t {
  kEnglish,
  kSpanish,
  kFrench,
  kGerman,
  kItalian,
  kPortuguese,
  kDutch,
  kRussian,
};
inline constexpr size_t kLanguageCount = 8;

// Gives a text the language whose common words it has the most of, among its first words. English
// wins a tie, and so also stands for any language that is not listed.
class LanguageDetector {
 public:
  explicit LanguageDetector(const WordTable& words);

  // `tokens` are ids in the table.
  Language Of(absl::Span<const uint32_t> tokens) const;

 private:
  // By id: a byte for each language, which is 1 if the word is common in it.
  std::vector<uint64_t> votes_;
};

// The same for the first few reviews of a row together.
Language LanguageOf(const MaitreCorpus& corpus, const MaitreRow& row);

}  // namespace maitre
