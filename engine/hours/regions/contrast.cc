#include "engine/hours/regions/contrast.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "engine/records/week.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// The mean squared gap between two open rates of an hour, less what sampling explains. Among US
// cities Las Vegas has 0.019 and the others under 0.005. Smaller gaps than this were corrected as
// well without a model of the region's own.
constexpr double kLeastGap = 0.025;
// The cosine between counts of words is above 0.9 within a language, and under 0.5 between two.
constexpr double kLeastCosine = 0.8;
constexpr size_t kWordsRead = 200;

template <typename Visit>
void ForFirstWords(const MaitreCorpus& corpus, const MaitreRow& row, const Visit& visit) {
  size_t left = kWordsRead;
  for (size_t i = 0; i < row.review_count && left > 0; ++i) {
    const std::span<const uint32_t> tokens = sdk::TokensOf(corpus.reviews[row.reviews[i]]);
    const size_t count = std::min(left, tokens.size());
    std::ranges::for_each(tokens.first(count), visit);
    left -= count;
  }
}

}  // namespace

Contrast::Contrast(const Examples& examples)
    : examples_(examples), base_rates_(examples.BaseRates()), uses_(examples.corpus->word_count) {
  for (const MaitreRow& row : examples.rows)
    ForFirstWords(*examples.corpus, row, [&](uint32_t word) { ++uses_[word]; });
  for (const double count : uses_) squared_uses_ += count * count;
}

bool Contrast::HoursDiffer(absl::Span<const uint32_t> members) const {
  const std::vector<float> rates = examples_.Select(members).BaseRates();
  double gap = 0;
  for (int hour = 0; hour < Week::kHours; ++hour) {
    const double usual = base_rates_[hour];
    gap += std::pow(rates[hour] - usual, 2) - usual * (1 - usual) / members.size();
  }
  return gap / Week::kHours > kLeastGap;
}

bool Contrast::WordsDiffer(absl::Span<const uint32_t> members) const {
  absl::flat_hash_map<uint32_t, uint64_t> own;
  for (const uint32_t i : members)
    ForFirstWords(*examples_.corpus, examples_.rows[i], [&](uint32_t word) { ++own[word]; });
  uint64_t shared = 0;
  uint64_t squared = 0;
  for (const auto& [word, count] : own) {
    shared += count * uses_[word];
    // Leaving out each use's product with itself keeps a small sample from seeming different.
    squared += count * (count - 1);
  }
  return shared < kLeastCosine * std::sqrt(squared * squared_uses_);
}

}  // namespace maitre
