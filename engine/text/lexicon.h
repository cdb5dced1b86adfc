#pragma once

#include <forward_list>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "engine/text/word_table.h"
#include "maitre/abi.h"

namespace maitre {

inline MaitreText View(absl::string_view text) { return {text.data(), text.size()}; }

// The words of a corpus, with their stems and hashes. Stemming would take longer than all the rest
// of a request, so the process caches stems, in up to 8 MB.
class Lexicon {
 public:
  Lexicon() = default;
  explicit Lexicon(WordTable table);

  Lexicon(Lexicon&&) = default;
  Lexicon& operator=(Lexicon&&) = default;

  // Indexed by the words' ids in the word table.
  absl::Span<const MaitreWord> words() const { return words_; }

 private:
  struct Analysis {
    ShortWord stem;
    uint64_t hash;
    uint64_t stem_hash;
  };
  class Cache;

  void AnalyseShortWords();
  void LinkStems();

  WordTable table_;
  std::vector<Analysis> analyses_;  // By id, with blanks for long words.
  std::forward_list<std::string> long_stems_;
  std::vector<MaitreWord> words_;  // Points into the three fields above.
};

}  // namespace maitre
