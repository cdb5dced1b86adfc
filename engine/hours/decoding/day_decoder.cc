#include "engine/hours/decoding/day_decoder.h"

#include <bit>
#include <vector>

#include "engine/hours/decoding/decoder.h"

namespace maitre {
namespace {

// What an exactly right day is worth, in units of two right hours. By cross-validation on Yelp's
// restaurants, more would add to the error and hardly to the exact days.
constexpr float kExactBonus = 2;

}  // namespace

DayDecoder::DayDecoder(const DayChances& chances, absl::Span<const float> probabilities) {
  const absl::Span<const uint32_t> patterns = chances.patterns();
  std::vector<uint8_t> lengths(patterns.size());
  for (size_t i = 0; i < patterns.size(); ++i) lengths[i] = std::popcount(patterns[i]);
  for (int day = 0; day < Week::kDays; ++day) {
    const PatternSums expected_open(WorkingDay(probabilities, day));
    const absl::Span<const float> chance = chances.Of(day);
    for (size_t i = 0; i < patterns.size(); ++i) {
      const float gain = expected_open(patterns[i]) + kExactBonus * chance[i];
      Choice& best = best_[day][lengths[i]];
      if (gain > best.gain && (chance[i] > 0 || i == 0)) best = {chances.candidates()[i], gain};
    }
  }
}

SevenDays DayDecoder::At(float threshold) const {
  SevenDays days;
  for (int day = 0; day < Week::kDays && threshold <= 1; ++day) {
    float most = -INFINITY;
    for (int length = 0; length <= Week::kHoursPerDay; ++length) {
      const float gain = best_[day][length].gain - threshold * length;
      if (gain <= most) continue;
      most = gain;
      days[day] = best_[day][length].hours;
    }
  }
  return days;
}

}  // namespace maitre
