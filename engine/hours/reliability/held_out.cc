#include "engine/hours/reliability/held_out.h"

#include <algorithm>
#include <numeric>

#include "engine/parallel.h"
#include "engine/records/week.h"
#include "maitre/hash.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// A hash of a review's length and first words, which is enough to tell it from other reviews.
uint64_t Fingerprint(const MaitreCorpus& corpus, const MaitreReview& review) {
  constexpr uint32_t kFirstWords = 12;
  uint64_t hash = review.token_count;
  if (review.sentence_count > 0)
    hash = sdk::Combine(hash, review.sentences[review.sentence_count - 1].first_byte);
  for (const uint32_t word : sdk::TokensOf(review).first(std::min(kFirstWords, review.token_count)))
    hash = 31 * hash + corpus.words[word].hash;
  return sdk::Scramble(hash);
}

uint64_t NameFingerprint(const MaitreCorpus& corpus, const MaitreRow& row) {
  return sdk::Hash(sdk::TextOf(corpus.restaurants[row.restaurant].name));
}

std::vector<uint64_t> ReviewFingerprints(const MaitreCorpus& corpus, const MaitreRow& row) {
  std::vector<uint64_t> fingerprints;
  for (const uint32_t review : sdk::ReviewsOf(row))
    fingerprints.push_back(Fingerprint(corpus, corpus.reviews[review]));
  return fingerprints;
}

}  // namespace

void HeldOut::Fit(const Examples& examples) {
  entries_.resize(examples.size());
  ParallelFor(examples.size(), [&](size_t i) {
    const MaitreRow& row = examples.rows[i];
    std::vector<uint64_t> fingerprints = ReviewFingerprints(*examples.corpus, row);
    const uint64_t all_reviews = std::reduce(fingerprints.begin(), fingerprints.end());
    if (fingerprints.empty()) fingerprints.push_back(NameFingerprint(*examples.corpus, row));
    entries_[i] = {
        sdk::Hash(examples.businesses[i]->business_id()),
        {fingerprints.front(), fingerprints[fingerprints.size() / 2], fingerprints.back()},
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

std::optional<HeldOut::Match> HeldOut::Lookup(absl::string_view business_id,
                                              const MaitreCorpus& corpus,
                                              const MaitreRow& row) const {
  const Entry* entry = Find(business_id);
  if (entry == nullptr) return std::nullopt;
  std::vector<uint64_t> fingerprints = ReviewFingerprints(corpus, row);
  Match match = {
      .review_count = entry->review_count,
      .changed = std::reduce(fingerprints.begin(), fingerprints.end()) != entry->all_reviews};
  fingerprints.push_back(NameFingerprint(corpus, row));
  if (std::ranges::find_first_of(fingerprints, entry->sampled_reviews) == fingerprints.end())
    return std::nullopt;
  if (has_probabilities())
    match.probabilities = {&probabilities_[size_t{entry->example} * Week::kHours], Week::kHours};
  return match;
}

}  // namespace maitre
