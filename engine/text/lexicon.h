#pragma once

#include <forward_list>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "engine/text/spellings.h"
#include "maitre/abi.h"

namespace maitre {

inline MaitreText View(absl::string_view text) { return {text.data(), text.size()}; }

// The words of a corpus, with their stems and hashes. Stemming would take longer than all the rest
// of a request, so the process remembers the words that it has met, in up to 8 MB.
class Lexicon {
 public:
  Lexicon() = default;
  explicit Lexicon(Spellings spellings);

  Lexicon(Lexicon&&) = default;
  Lexicon& operator=(Lexicon&&) = default;

  // By their ids in the spellings.
  absl::Span<const MaitreWord> words() const { return words_; }

 private:
  struct Reading {
    ShortWord stem;
    uint64_t hash;
    uint64_t stem_hash;
  };
  class Memory;

  void ReadShortWords();
  void LinkStems();

  Spellings spellings_;
  std::vector<Reading> readings_;  // By id, with blanks for long words.
  std::forward_list<std::string> long_stems_;
  std::vector<MaitreWord> words_;  // Points into the others.
};

}  // namespace maitre
