#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "engine/text/lexicon.h"
#include "engine/text/tokeniser.h"
#include "maitre/abi.h"

namespace maitre {

// Restaurants and their tokenised reviews, as plugins see them. It points into a snapshot, which
// must outlive it. It has no listed hours, so no feature can leak a label.
class Corpus {
 public:
  // `businesses` are positions in snapshot.businesses(). Reviews without text are left out, as are
  // those marked in `hidden`, which is either empty or has a flag for each of snapshot.reviews().
  // Tokenises on all cores. Each review is stemmed in its own language, so a spelling that occurs
  // in two languages is two words.
  Corpus(const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
         const std::vector<bool>& hidden = {}, TokeniserVersion version = kTokeniserVersion);

  Corpus(const Corpus&) = delete;
  Corpus& operator=(const Corpus&) = delete;

  const MaitreCorpus& view() const { return view_; }

  // A row for each restaurant, with all its reviews.
  absl::Span<const MaitreRow> rows() const { return rows_; }

  // Empties each review's text, so that the snapshot may drop its reviews.
  void ForgetText();

 private:
  // A run of reviews, which one thread tokenises.
  struct Chunk {
    absl::Span<MaitreReview> reviews;
    Tokens texts;
    size_t thread = 0;
    size_t word_count = 0;  // The size of that thread's word table after this chunk.
  };

  void AddRestaurants(const Snapshot& snapshot, absl::Span<const uint32_t> businesses);
  void AddAttributes(const Snapshot& snapshot, absl::Span<const uint32_t> businesses);
  WordTable Tokenise(TokeniserVersion version);
  // Merges the threads' word tables into one, in order of first use, and renumbers the chunks'
  // tokens to match.
  WordTable MergeWords(absl::Span<const WordTable> words_by_thread);
  // Returns the words of each language's reviews, as a Lexicon takes them, and renumbers the
  // chunks' tokens to match.
  std::vector<WordTable> SplitByLanguage(WordTable words);

  std::vector<MaitreRestaurant> restaurants_;
  std::vector<MaitreText> categories_;
  std::vector<MaitreAttribute> attributes_;
  std::vector<uint32_t> attribute_ids_;  // Those of every restaurant, for the lists to point into.
  std::vector<MaitreAttributeList> attribute_lists_;
  std::vector<MaitreReview> reviews_;
  std::vector<uint32_t> positions_;  // 0, 1, 2 and so on, for rows to point into.
  std::vector<MaitreRow> rows_;
  std::vector<Chunk> chunks_;
  Lexicon lexicon_;
  MaitreCorpus view_;
};

}  // namespace maitre
