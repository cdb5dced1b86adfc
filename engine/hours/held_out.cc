#include "engine/hours/held_out.h"

#include <algorithm>
#include <numeric>

#include "engine/parallel.h"
#include "engine/records/week.h"
#include "maitre/hash.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// A review's measurements and its first words are enough to tell it from another.
uint64_t Mark(const MaitreCorpus& corpus, const MaitreReview& review) {
  constexpr uint32_t kFirstWords = 12;
  uint64_t mark = review.token_count;
  if (review.sentence_count > 0)
    mark = sdk::Combine(mark, review.sentences[review.sentence_count - 1].first_byte);
  for (const uint32_t word : sdk::TokensOf(review).first(std::min(kFirstWords, review.token_count)))
    mark = 31 * mark + corpus.words[word].hash;
  return sdk::Scramble(mark);
}

uint64_t NameMark(const MaitreCorpus& corpus, const MaitreRow& row) {
  return sdk::Hash(sdk::TextOf(corpus.restaurants[row.restaurant].name));
}

std::vector<uint64_t> ReviewMarks(const MaitreCorpus& corpus, const MaitreRow& row) {
  std::vector<uint64_t> marks;
  for (const uint32_t review : sdk::ReviewsOf(row))
    marks.push_back(Mark(corpus, corpus.reviews[review]));
  return marks;
}

}  // namespace

void HeldOut::Fit(const Examples& examples) {
  entries_.resize(examples.size());
  ParallelFor(examples.size(), [&](size_t i) {
    const MaitreRow& row = examples.rows[i];
    std::vector<uint64_t> marks = ReviewMarks(*examples.corpus, row);
    const uint64_t all_reviews = std::reduce(marks.begin(), marks.end());
    if (marks.empty()) marks.push_back(NameMark(*examples.corpus, row));
    entries_[i] = {sdk::Hash(examples.businesses[i]->business_id()),
                   {marks.front(), marks[marks.size() / 2], marks.back()},
                   all_reviews,
                   row.review_count,
                   static_cast<uint32_t>(i)};
  });
  std::ranges::stable_sort(entries_, {}, &Entry::id);
}

const HeldOut::Entry* HeldOut::Find(absl::string_view business_id) const {
  const uint64_t id = sdk::Hash({business_id.data(), business_id.size()});
  const auto found = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
  return found != entries_.end() && found->id == id ? &*found : nullptr;
}

std::optional<HeldOut::Memory> HeldOut::Recall(absl::string_view business_id,
                                               const MaitreCorpus& corpus,
                                               const MaitreRow& row) const {
  const Entry* entry = Find(business_id);
  if (entry == nullptr) return std::nullopt;
  std::vector<uint64_t> marks = ReviewMarks(corpus, row);
  Memory memory = {.review_count = entry->review_count,
                   .changed = std::reduce(marks.begin(), marks.end()) != entry->all_reviews};
  marks.push_back(NameMark(corpus, row));
  if (std::ranges::find_first_of(marks, entry->witnesses) == marks.end()) return std::nullopt;
  if (has_probabilities())
    memory.probabilities = {&probabilities_[size_t{entry->example} * Week::kHours], Week::kHours};
  return memory;
}

}  // namespace maitre
