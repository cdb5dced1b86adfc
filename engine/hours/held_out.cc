#include "engine/hours/held_out.h"

#include <algorithm>
#include <numeric>

#include "engine/records/week.h"
#include "maitre/hash.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// A text's length and opening are enough to tell it from another.
uint64_t Mark(MaitreText text) {
  return sdk::Combine(text.size, sdk::Hash(sdk::TextOf(text).substr(0, 64)));
}

std::vector<uint64_t> ReviewMarks(const MaitreCorpus& corpus, const MaitreRow& row) {
  std::vector<uint64_t> marks;
  for (const uint32_t review : sdk::ReviewsOf(row))
    marks.push_back(Mark(corpus.reviews[review].text));
  return marks;
}

}  // namespace

void HeldOut::Fit(const Examples& examples, const Block& probabilities) {
  std::vector<std::pair<uint64_t, size_t>> order;
  for (size_t i = 0; i < examples.size(); ++i)
    order.emplace_back(sdk::Hash(examples.businesses[i]->business_id()), i);
  std::ranges::sort(order);
  for (const auto& [id, i] : order) {
    const MaitreRow& row = examples.rows[i];
    std::vector<uint64_t> marks = ReviewMarks(*examples.corpus, row);
    const uint64_t all_reviews = std::reduce(marks.begin(), marks.end());
    if (marks.empty()) marks.push_back(Mark(examples.corpus->restaurants[row.restaurant].name));
    entries_.push_back({id,
                        {marks.front(), marks[marks.size() / 2], marks.back()},
                        all_reviews,
                        row.review_count});
    if (probabilities.rows == 0) continue;
    probabilities_.insert(probabilities_.end(), probabilities.Row(i).begin(),
                          probabilities.Row(i).end());
  }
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
  Memory memory = {.review_count = static_cast<uint32_t>(entry->review_count),
                   .changed = std::reduce(marks.begin(), marks.end()) != entry->all_reviews};
  marks.push_back(Mark(corpus.restaurants[row.restaurant].name));
  if (std::ranges::find_first_of(marks, entry->witnesses) == marks.end()) return std::nullopt;
  if (has_probabilities())
    memory.probabilities = {&probabilities_[(entry - entries_.data()) * Week::kHours],
                            Week::kHours};
  return memory;
}

}  // namespace maitre
