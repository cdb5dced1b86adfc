#include "engine/hours/decoding/day_chances.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/hours/decoding/decoder.h"

namespace maitre {

DayChances::DayChances(absl::Span<const DayHours> candidates) {
  for (const DayHours& hours : candidates) Add(hours);
}

size_t DayChances::Add(const DayHours& hours) {
  const size_t position = std::ranges::find(candidates_, hours) - candidates_.begin();
  if (position < candidates_.size()) return position;
  candidates_.push_back(hours);
  patterns_.push_back(PatternOf(hours));
  for (std::vector<float>& day : chances_) day.push_back(0);
  if (hours.closed()) return position;
  for (const DayEnd end : {kOpening, kClosing}) {
    const auto time_of = [&](uint16_t each) { return candidates_[each].time(end); };
    orders_[end].insert(std::ranges::upper_bound(orders_[end], hours.time(end), {}, time_of),
                        position);
  }
  return position;
}

void DayChances::Normalise() {
  for (std::vector<float>& day : chances_) {
    const float scale = 1 / std::reduce(day.begin(), day.end());
    for (float& chance : day) chance *= scale;
  }
}

float DayChances::OfBeingWithin(int minutes, int day, const DayHours& hours) const {
  if (hours.closed()) return chances_[day].front();
  const auto opens = [&](uint16_t each) { return candidates_[each].opens(); };
  float sum = 0;
  const std::vector<uint16_t>& order = orders_[kOpening];
  for (auto each = std::ranges::lower_bound(order, hours.opens() - minutes, {}, opens);
       each != order.end() && opens(*each) <= hours.opens() + minutes; ++each) {
    if (candidates_[*each].Within(minutes, hours)) sum += chances_[day][*each];
  }
  return std::min(sum, 1.0F);
}

std::array<float, Week::kHoursPerDay> DayChances::OpenByHour(int day) const {
  // For each quarter of the day and each subset of its six hours: the chance of just that subset.
  std::array<std::array<float, 64>, 4> subsets = {};
  for (size_t i = 0; i < patterns_.size(); ++i) {
    for (int quarter = 0; quarter < 4; ++quarter)
      subsets[quarter][patterns_[i] >> 6 * quarter & 63] += chances_[day][i];
  }
  std::array<float, Week::kHoursPerDay> open = {};
  for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
    for (int subset = 0; subset < 64; ++subset)
      open[hour] += (subset >> hour % 6 & 1) * subsets[hour / 6][subset];
  }
  return open;
}

void DayChances::WriteProbabilities(absl::Span<float> probabilities) const {
  for (int day = 0; day < Week::kDays; ++day) {
    const std::array open = OpenByHour(day);
    for (int hour = 0; hour < Week::kHoursPerDay; ++hour)
      probabilities[WorkingHour(day, hour)] = std::min(open[hour], 1.0F);
  }
}

void DayChances::UpdateProbabilities(const DayChances& before,
                                     absl::Span<float> probabilities) const {
  for (int day = 0; day < Week::kDays; ++day) {
    if (chances_[day] == before.chances_[day]) continue;
    float unmoved = 0;  // The overlap of the two distributions.
    for (size_t i = 0; i < before.chances_[day].size(); ++i)
      unmoved += std::min(chances_[day][i], before.chances_[day][i]);
    const std::array was = before.OpenByHour(day);
    const std::array is = OpenByHour(day);
    for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
      float& probability = probabilities[WorkingHour(day, hour)];
      probability = std::clamp(is[hour] + unmoved * (probability - was[hour]), 0.0F, 1.0F);
    }
  }
}

}  // namespace maitre
