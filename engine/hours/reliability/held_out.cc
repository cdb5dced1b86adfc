#include "engine/hours/reliability/held_out.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/parallel.h"
#include "engine/records/week.h"
#include "maitre/hash.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// The share of a correction that holds however much the reviews change, since the listing was also
// learned by name and by place. With Yelp's restaurants trained on part of their reviews, this came
// closest to the answers of a model that had never seen them.
constexpr float kLastingShare = 0.4;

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

uint32_t CountWords(const MaitreCorpus& corpus, const MaitreRow& row) {
  uint32_t words = 0;
  for (const uint32_t review : sdk::ReviewsOf(row)) words += corpus.reviews[review].token_count;
  return words;
}

float LogOdds(float probability) {
  constexpr float kFloor = 1e-5;
  return std::log((probability + kFloor) / (1 - probability + kFloor));
}

}  // namespace

HeldOut::Sketch HeldOut::Sketch::Of(const MaitreCorpus& corpus, const MaitreRow& row) {
  Sketch sketch = {.words = CountWords(corpus, row)};
  sketch.count = std::min<size_t>(row.review_count, sketch.sample.size());
  for (size_t i = 0; i < sketch.count; ++i) {
    const uint32_t review = sdk::ReviewsOf(row)[i * row.review_count / sketch.count];
    sketch.sample[i] = Fingerprint(corpus, corpus.reviews[review]);
  }
  return sketch;
}

float HeldOut::Sketch::LikenessTo(const MaitreCorpus& corpus, const MaitreRow& row) const {
  if (words == 0) return 1;  // The listing was learned from no text, so new text changes nothing.
  const std::vector<uint64_t> fingerprints = ReviewFingerprints(corpus, row);
  const float left = std::count_if(sample.begin(), sample.begin() + count, [&](uint32_t sampled) {
    return std::ranges::any_of(fingerprints, [&](uint32_t each) { return each == sampled; });
  });
  const float words_now = std::max(CountWords(corpus, row), 1U);
  return std::min(left / count * words, words_now) / std::sqrt(words * words_now);
}

void HeldOut::Match::Correct(absl::Span<float> today) const {
  const float kept = std::lerp(likeness, 1.0F, kLastingShare);
  for (int hour = 0; hour < Week::kHours; ++hour) {
    const float correction = LogOdds(probabilities[hour]) - LogOdds(fitted[hour]);
    today[hour] = 1 / (1 + std::exp(-LogOdds(today[hour]) - kept * correction));
  }
}

void HeldOut::Fit(const Examples& examples) {
  entries_.resize(examples.size());
  sketches_.resize(examples.size());
  ParallelFor(examples.size(), [&](size_t i) {
    const MaitreRow& row = examples.rows[i];
    sketches_[i] = Sketch::Of(*examples.corpus, row);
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
      .example = entry->example,
      .review_count = entry->review_count,
      .changed = std::reduce(fingerprints.begin(), fingerprints.end()) != entry->all_reviews};
  fingerprints.push_back(NameFingerprint(corpus, row));
  if (std::ranges::find_first_of(fingerprints, entry->sampled_reviews) == fingerprints.end())
    return std::nullopt;
  const size_t first = size_t{entry->example} * Week::kHours;
  if (has_probabilities()) match.probabilities = {&probabilities_[first], Week::kHours};
  if (fitted_.empty()) return match;
  match.fitted = {&fitted_[first], Week::kHours};
  if (match.changed) match.likeness = sketches_[entry->example].LikenessTo(corpus, row);
  return match;
}

}  // namespace maitre
