#include "engine/hours/decoding/decoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

namespace maitre {
namespace {

// A pattern gets a bonus of this many correct hours, times the log of how often it was seen in
// training. That is enough to break near ties. The error is flat around this value.
constexpr float kCommonBonus = 0.05;

}  // namespace

std::array<float, Week::kHoursPerDay> WorkingDay(absl::Span<const float> week, int day) {
  std::array<float, Week::kHoursPerDay> values;
  const int first = WorkingHour(day, 0);
  const int before_end = std::min(Week::kHoursPerDay, Week::kHours - first);
  std::copy_n(week.begin(), Week::kHoursPerDay - before_end,
              std::copy_n(week.begin() + first, before_end, values.begin()));
  return values;
}

std::optional<uint32_t> PatternOf(absl::Span<const float> labels, int day) {
  uint32_t hours = 0;
  for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
    const float label = labels[WorkingHour(day, hour)];
    if (std::isnan(label)) return std::nullopt;
    hours |= static_cast<uint32_t>(label == 1) << hour;
  }
  return hours;
}

uint32_t PatternOf(const DayHours& hours) {
  uint32_t pattern = 0;
  for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
    const int half_past = 60 * (WorkingHour(0, hour) % Week::kHoursPerDay) + 30;
    if (hours.OpenAt(half_past) || hours.OpenAt(half_past + kMinutesPerDay)) pattern |= 1 << hour;
  }
  return pattern;
}

PatternSums::PatternSums(absl::Span<const float> values) {
  for (int quarter = 0; quarter < 4; ++quarter) {
    std::array<float, 64>& sums = sums_[quarter];
    sums[0] = 0;
    for (uint32_t subset = 1; subset < 64; ++subset)
      sums[subset] = sums[subset & (subset - 1)] + values[6 * quarter + std::countr_zero(subset)];
  }
}

void Decoder::Fit(const Block& weeks) {
  std::map<uint32_t, int> counts;
  for (size_t row = 0; row < weeks.rows; ++row) {
    for (int day = 0; day < Week::kDays; ++day) {
      if (const auto pattern = PatternOf(weeks.Row(row), day)) ++counts[*pattern];
    }
  }
  counts.try_emplace(0, 1);  // A closed day is always possible.
  for (const auto& [hours, count] : counts) {
    patterns_.push_back({hours, static_cast<uint32_t>(std::popcount(hours)),
                         kCommonBonus * std::log(static_cast<float>(count))});
  }
}

Week Decoder::Decode(absl::Span<const float> probabilities, float threshold) const {
  Week week;
  for (int day = 0; day < Week::kDays; ++day) {
    const PatternSums expected_open(WorkingDay(probabilities, day));
    uint32_t best = 0;
    float most = -INFINITY;
    for (const auto& [hours, length, bonus] : patterns_) {
      const float gain = bonus + expected_open(hours) - threshold * length;
      if (gain <= most) continue;
      most = gain;
      best = hours;
    }
    for (int hour = 0; hour < Week::kHoursPerDay; ++hour)
      week.set_open(WorkingHour(day, hour), best >> hour & 1);
  }
  return week;
}

}  // namespace maitre
