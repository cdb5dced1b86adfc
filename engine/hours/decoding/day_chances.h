#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/decoding/day_hours.h"

namespace maitre {

// For each day of one restaurant's week, a probability distribution over the hours that it may
// have. Days are counted from 0 for Monday.
class DayChances {
 public:
  DayChances() = default;

  // The candidates must be distinct, and the first must be the closed day. Every chance is 0.
  explicit DayChances(absl::Span<const DayHours> candidates);

  absl::Span<const DayHours> candidates() const { return candidates_; }

  // The PatternOf each candidate.
  absl::Span<const uint32_t> patterns() const { return patterns_; }

  // The positions of the open candidates, from the earliest such time to the latest.
  absl::Span<const uint16_t> InOrderOf(DayEnd end) const { return orders_[end]; }

  // One chance for each candidate.
  absl::Span<float> Of(int day) { return absl::MakeSpan(chances_[day]); }
  absl::Span<const float> Of(int day) const { return chances_[day]; }

  // Returns the position of a candidate. If it is new, it is added with a chance of 0 on every day,
  // which invalidates all spans.
  size_t Add(const DayHours& hours);

  // Scales each day's chances to a sum of 1. A day must have some chance above 0.
  void Normalise();

  // The chance that the day is DayHours::Within `minutes` of these hours.
  float OfBeingWithin(int minutes, int day, const DayHours& hours) const;

  // Sets each of the 168 probabilities to the chance that the restaurant is open in that hour.
  void WriteProbabilities(absl::Span<float> probabilities) const;

  // Updates the 168 probabilities from which `before` was made, now that more evidence has turned
  // it into these chances. The more a day has changed, the closer its hours come to what
  // WriteProbabilities gives. A day that has not changed keeps its probabilities.
  void UpdateProbabilities(const DayChances& before, absl::Span<float> probabilities) const;

 private:
  // The chance of being open in each hour of the working day.
  std::array<float, Week::kHoursPerDay> OpenByHour(int day) const;

  std::vector<DayHours> candidates_;
  std::vector<uint32_t> patterns_;
  std::array<std::vector<uint16_t>, 2> orders_;
  std::array<std::vector<float>, Week::kDays> chances_;
};

}  // namespace maitre
