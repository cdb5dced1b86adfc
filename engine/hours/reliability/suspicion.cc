#include "engine/hours/reliability/suspicion.h"

#include <algorithm>
#include <cmath>

#include "engine/records/week.h"

namespace maitre {
namespace {

constexpr size_t kMaxOthers = 500;
// This is added to every probability, because listings have oddities that no review predicts.
constexpr float kMinProbability = 0.003;
// Hours are strongly correlated, so this many count as one independent observation. The value was
// chosen to best detect listings that had been swapped among training restaurants.
constexpr double kHoursPerObservation = 15;

constexpr size_t kCells = 2 * Week::kHours;

float LogProbability(absl::Span<const float> probabilities, size_t cell) {
  const float open = probabilities[cell / 2];
  return std::log(cell % 2 == 1 ? kMinProbability + open : kMinProbability + 1 - open);
}

}  // namespace

void Suspicion::Fit(absl::Span<const float> forecasts) {
  const size_t restaurants = forecasts.size() / Week::kHours;
  const size_t count = std::min(restaurants, kMaxOthers);
  for (size_t cell = 0; cell < kCells; ++cell) {
    for (size_t i = 0; i < count; ++i)
      others_.push_back(
          LogProbability(forecasts.subspan(i * restaurants / count * Week::kHours), cell));
  }
}

float Suspicion::Of(absl::Span<const float> listed, absl::Span<const float> probabilities) const {
  float own_fit = 0;
  std::vector<float> fits(others_.size() / kCells);
  for (int hour = 0; hour < Week::kHours; ++hour) {
    if (std::isnan(listed[hour])) continue;
    const size_t cell = 2 * hour + (listed[hour] == 1);
    own_fit += LogProbability(probabilities, cell);
    for (size_t i = 0; i < fits.size(); ++i) fits[i] += others_[cell * fits.size() + i];
  }
  double odds = 0;
  for (const float fit : fits) odds += std::exp(fit / kHoursPerObservation);
  return std::log(odds / fits.size()) - own_fit / kHoursPerObservation;
}

}  // namespace maitre
