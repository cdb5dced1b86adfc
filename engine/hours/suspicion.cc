#include "engine/hours/suspicion.h"

#include <algorithm>
#include <cmath>

#include "engine/records/week.h"

namespace maitre {
namespace {

constexpr size_t kMostOthers = 500;
// Listings hold oddities that no review foretells, so no hour counts as less likely than this.
constexpr float kLeastChance = 0.003;
// Hours move together, so this many count as one piece of evidence. Chosen to find weeks swapped
// among training restaurants.
constexpr double kHoursPerClue = 15;

void AppendLogChances(absl::Span<const float> probabilities, std::vector<float>& out) {
  for (const float open : probabilities) {
    out.push_back(std::log(kLeastChance + 1 - open));
    out.push_back(std::log(kLeastChance + open));
  }
}

}  // namespace

void Suspicion::Fit(absl::Span<const float> forecasts) {
  const size_t restaurants = forecasts.size() / Week::kHours;
  const size_t count = std::min(restaurants, kMostOthers);
  for (size_t i = 0; i < count; ++i) {
    AppendLogChances(forecasts.subspan(i * restaurants / count * Week::kHours, Week::kHours),
                     others_);
  }
}

float Suspicion::Of(absl::Span<const float> listed, absl::Span<const float> probabilities) const {
  std::vector<int> cells;
  for (int hour = 0; hour < Week::kHours; ++hour) {
    if (!std::isnan(listed[hour])) cells.push_back(2 * hour + (listed[hour] == 1));
  }
  const auto fit = [&](const float* log_chances) {
    float sum = 0;
    for (const int cell : cells) sum += log_chances[cell];
    return sum / kHoursPerClue;
  };
  std::vector<float> own;
  AppendLogChances(probabilities, own);
  double odds = 0;
  for (size_t at = 0; at < others_.size(); at += own.size()) odds += std::exp(fit(&others_[at]));
  return std::log(odds * own.size() / others_.size()) - fit(own.data());
}

}  // namespace maitre
