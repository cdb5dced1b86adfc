#pragma once

#include <forward_list>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "engine/text/languages.h"
#include "engine/text/word_table.h"
#include "maitre/abi.h"

namespace maitre {

inline MaitreText View(absl::string_view text) { return {text.data(), text.size()}; }

// The words of a corpus, with their stems and hashes. Stemming would take longer than all the rest
// of a request, so the process caches stems, in up to 8 MB for each language.
class Lexicon {
 public:
  Lexicon() = default;
  // `tables` are the words of each language, in the order of Language. The last may be left out.
  explicit Lexicon(std::vector<WordTable> tables);

  Lexicon(Lexicon&&) = default;
  Lexicon& operator=(Lexicon&&) = default;

  // The words of one table after another, each in the order of its ids.
  absl::Span<const MaitreWord> words() const { return words_; }

 private:
  struct Analysis {
    ShortWord stem;
    uint64_t hash;
    uint64_t stem_hash;
  };
  class Cache;

  // By id, with blanks for long words.
  static std::vector<Analysis> AnalyseShortWords(const WordTable& table, Language language);
  void AddWords(const WordTable& table, Language language);
  void LinkStems();

  std::vector<WordTable> tables_;
  std::forward_list<std::vector<Analysis>> analyses_;
  std::forward_list<std::string> long_stems_;
  std::vector<MaitreWord> words_;  // Points into the three fields above.
};

}  // namespace maitre
