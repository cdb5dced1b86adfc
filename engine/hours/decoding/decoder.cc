#include "engine/hours/decoding/decoder.h"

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

std::optional<uint32_t> PatternOf(absl::Span<const float> labels, int day) {
  uint32_t hours = 0;
  for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
    const float label = labels[WorkingHour(day, hour)];
    if (std::isnan(label)) return std::nullopt;
    hours |= static_cast<uint32_t>(label == 1) << hour;
  }
  return hours;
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

Decoder::Shortlist Decoder::ShortlistFor(absl::Span<const float> probabilities) const {
  Shortlist shortlist;
  for (int day = 0; day < Week::kDays; ++day) {
    // For each quarter of the day and each subset of its six hours: the sum of their probabilities.
    std::array<std::array<float, 64>, 4> gains = {};
    for (int quarter = 0; quarter < 4; ++quarter) {
      for (uint32_t subset = 1; subset < 64; ++subset) {
        const int hour = WorkingHour(day, 6 * quarter + std::countr_zero(subset));
        gains[quarter][subset] = gains[quarter][subset & (subset - 1)] + probabilities[hour];
      }
    }
    for (const auto& [hours, length, bonus] : patterns_) {
      const float gain = bonus + gains[0][hours & 63] + gains[1][hours >> 6 & 63] +
                         gains[2][hours >> 12 & 63] + gains[3][hours >> 18 & 63];
      Shortlist::Choice& best = shortlist.days_[day][length];
      if (gain > best.gain) best = {hours, gain};
    }
  }
  return shortlist;
}

Week Decoder::Shortlist::At(float threshold) const {
  Week week;
  for (int day = 0; day < Week::kDays; ++day) {
    Choice best;
    for (int length = 0; length <= Week::kHoursPerDay; ++length) {
      const float gain = days_[day][length].gain - threshold * length;
      if (gain > best.gain) best = {days_[day][length].hours, gain};
    }
    for (int hour = 0; hour < Week::kHoursPerDay; ++hour)
      week.set_open(WorkingHour(day, hour), best.hours >> hour & 1);
  }
  return week;
}

}  // namespace maitre
