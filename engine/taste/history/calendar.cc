#include "engine/taste/history/calendar.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace maitre {
namespace {

// Time runs at full speed until the rate of actions falls below the usual rate divided by about
// this.
constexpr double kSlowestRate = 4;
// However much follows it, a gap in the data lasts at most this many days, or the usual gap.
constexpr uint32_t kLongestGap = 30;
// Counts holds weights in units of one over this.
constexpr float kUnitsPerWeight = 32;

// The median gap between days with actions, which is long where dates are coarse. Each gap is
// weighted by the smaller count of the two days around it, so that one crowded day cannot make its
// own gap the usual one.
uint32_t UsualGap(const std::vector<uint32_t>& by_day) {
  std::vector<std::pair<uint32_t, uint32_t>> gaps;  // The length and the weight of each.
  double total = 0;
  for (uint32_t day = 1, previous = 0; day < by_day.size(); ++day) {
    if (by_day[day] == 0) continue;
    if (previous != 0)
      total += gaps.emplace_back(day - previous, std::min(by_day[day], by_day[previous])).second;
    previous = day;
  }
  std::ranges::sort(gaps);
  double seen = 0;
  for (const auto& [days, count] : gaps) {
    seen += count;
    if (2 * seen >= total) return days;
  }
  return 0;
}

}  // namespace

void Calendar::Counts::Add(uint32_t day, float weight) {
  day = std::min(day, kLastDay);
  if (day >= by_day_.size()) by_day_.resize(day + 1);
  by_day_[day] += std::lround(std::copysign(std::ceil(kUnitsPerWeight * std::abs(weight)), weight));
}

Calendar::Calendar(const Counts& counts) {
  const std::vector<uint32_t>& by_day = counts.by_day_;
  const double dated = std::accumulate(by_day.begin() + 1, by_day.end(), 0.0);
  if (dated == 0) return;
  const auto quantile = [&](double share) {
    uint32_t day = 0;
    for (double seen = 0; seen < share * dated;) seen += by_day[++day];
    return day;
  };
  // The pace is rounded to a power of two. So a write seldom changes it, which would change all
  // ages.
  const double usual_pace = (quantile(0.9) - quantile(0.1) + 1) / (0.8 * (dated + by_day[0]));
  const double days_per_action = std::exp2(std::ceil(std::log2(kSlowestRate * usual_pace)));
  const uint32_t longest_gap = std::max(kLongestGap, UsualGap(by_day));

  // First fill in the time that has passed at each day. An empty day gets that of the next full
  // one.
  ages_.resize(by_day.size());
  double time = 0;
  uint32_t previous = 0;
  for (uint32_t day = 1; day < by_day.size(); ++day) {
    if (by_day[day] == 0) continue;
    const uint32_t gap = previous == 0 ? 0 : std::min(day - previous, longest_gap);
    time += std::min<double>(gap, by_day[day] * days_per_action);
    std::fill(ages_.begin() + previous + 1, ages_.begin() + day + 1, static_cast<uint16_t>(time));
    previous = day;
  }
  ages_.resize(previous + 1);
  oldest_age_ = ages_.back();
  for (uint16_t& age : ages_) age = oldest_age_ - age;
  ages_[0] = ages_[quantile(0.5)];
}

bool Calendar::AgreesWith(const Calendar& other, const Counts& counts) const {
  for (uint32_t day = 0; day < counts.by_day_.size(); ++day) {
    if (counts.by_day_[day] > 0 && AgeOf(day) != other.AgeOf(day)) return false;
  }
  return oldest_age_ == other.oldest_age_;
}

std::optional<uint32_t> DayThatHides(double share, const std::vector<uint32_t>& by_day) {
  const double dated = std::accumulate(by_day.begin() + 1, by_day.end(), 0.0);
  std::optional<uint32_t> best;
  double least_gap = INFINITY;
  double later = dated;
  for (uint32_t day = 1; day < by_day.size(); later -= by_day[day++]) {
    if (by_day[day] == 0 || later == dated) continue;
    // Dates may be as coarse as years, so nearness is measured as a ratio.
    const double gap = std::abs(std::log(later / (share * dated)));
    if (gap < least_gap) best = day;
    least_gap = std::min(least_gap, gap);
  }
  return best;
}

}  // namespace maitre
