#include "engine/hours/reliability/day_calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace maitre {
namespace {

constexpr double kOutsideRange = 0.2;
// Fewer days than those of 50 restaurants say less than the chances themselves do.
constexpr size_t kMinTrials = 50 * Week::kDays;
// With so few, no day is surer than it would be if these many more had all been wrong.
constexpr size_t kDoubtDays = 5 * Week::kDays;
// Beside a known day, most days are so sure that single times would hold often enough on average.
// Larger tails than this would then leave the few unsure days with ranges that are far too narrow.
constexpr float kLargestTail = 0.2;

float OddsOfRight(const DayChances& chances, int day, const DayHours& answer) {
  const float right =
      std::clamp(chances.OfBeingWithin(kRightWithinMinutes, day, answer), 1e-4F, 1 - 1e-4F);
  return std::log(right / (1 - right));
}

float ChanceOfOpen(absl::Span<const float> chances) {
  return std::reduce(chances.begin() + 1, chances.end());
}

}  // namespace

DayCalibration::Trial DayCalibration::Trial::Of(const DayChances& chances, int day,
                                                const DayHours& answer, const DayHours& listed) {
  Trial trial = {.right = answer.Within(kRightWithinMinutes, listed)};
  if (!answer.closed()) trial.odds = OddsOfRight(chances, day, answer);
  const absl::Span<const float> chance = chances.Of(day);
  const float open = ChanceOfOpen(chance);
  if (listed.closed() || open == 0) return trial;
  trial.largest_tails.emplace();
  for (const DayEnd end : {kOpening, kClosing}) {
    const int time = listed.time(end);
    float earlier = 0;
    float same = 0;
    for (const uint16_t i : chances.InOrderOf(end)) {
      const int its_time = chances.candidates()[i].time(end);
      if (its_time > time) break;
      (its_time < time ? earlier : same) += chance[i];
    }
    const bool answered = !answer.closed();
    (*trial.largest_tails)[end] =
        std::min(answered && answer.time(end) <= time ? 1 : (earlier + same) / open,
                 answered && answer.time(end) >= time ? 1 : 1 - earlier / open);
  }
  return trial;
}

void DayCalibration::Fit(absl::Span<const Trial> trials) {
  std::vector<float> odds;
  std::vector<float> right;
  std::array<std::vector<float>, 2> tails;
  for (const Trial& trial : trials) {
    if (trial.odds) {
      odds.push_back(*trial.odds);
      right.push_back(trial.right);
    }
    if (!trial.largest_tails) continue;
    for (const DayEnd end : {kOpening, kClosing}) tails[end].push_back((*trial.largest_tails)[end]);
  }
  if (trials.size() < kMinTrials) surest_ = (trials.size() + 1.F) / (trials.size() + kDoubtDays);
  if (odds.size() >= kMinTrials) right_ = Calibration::Fit(odds, right);
  for (const DayEnd end : {kOpening, kClosing}) {
    if (tails[end].size() < kMinTrials) continue;
    const auto quantile = tails[end].begin() + std::lround(kOutsideRange * tails[end].size());
    std::ranges::nth_element(tails[end], quantile);
    tails_[end] = std::clamp(*quantile, 1e-3F, kLargestTail);
  }
}

DayEstimate DayCalibration::Estimate(const DayChances& chances, int day,
                                     const DayHours& answer) const {
  const absl::Span<const float> chance = chances.Of(day);
  DayEstimate estimate = {.right = chance.front(), .closed = chance.front()};
  if (!answer.closed())
    estimate.right = std::min(right_(OddsOfRight(chances, day, answer)), 1 - estimate.closed);
  estimate.right = std::min(estimate.right, surest_);
  const float open = ChanceOfOpen(chance);
  if (open == 0) return estimate;
  estimate.ranges = std::array<DayEstimate::Range, 2>{};
  for (const DayEnd end : {kOpening, kClosing}) {
    // The first time that is left once a tail is cut off the start of these positions.
    const auto after_tail = [&](auto position, auto last) {
      for (float cut = chance[*position]; position != last && cut <= tails_[end] * open;)
        cut += chance[*++position];
      return chances.candidates()[*position].time(end);
    };
    const absl::Span<const uint16_t> order = chances.InOrderOf(end);
    DayEstimate::Range& range = (*estimate.ranges)[end];
    range = {after_tail(order.begin(), order.end() - 1),
             after_tail(order.rbegin(), order.rend() - 1)};
    if (answer.closed()) continue;
    range = {std::min(range.earliest, answer.time(end)), std::max(range.latest, answer.time(end))};
  }
  return estimate;
}

}  // namespace maitre
