#include "engine/hours/regions/similarity.h"

#include <array>
#include <cmath>
#include <numeric>

#include "engine/records/week.h"

namespace maitre {
namespace {

// Both were chosen on two cities with altered hours, where the error is flat around them.
constexpr float kSharedByAll = 3;
// Forecasts that disagree outright about this many hours have 1/e of the rest in common.
constexpr float kHoursApart = 20;

}  // namespace

float Similarity(absl::Span<const float> first, absl::Span<const float> second) {
  // Separate sums let the compiler use vectors.
  std::array<float, 8> sums = {};
  static_assert(Week::kHours % sums.size() == 0);
  for (size_t hour = 0; hour < Week::kHours; hour += sums.size()) {
    for (size_t i = 0; i < sums.size(); ++i) {
      const float gap = first[hour + i] - second[hour + i];
      sums[i] += gap * gap;
    }
  }
  return kSharedByAll + std::exp(-std::accumulate(sums.begin(), sums.end(), 0.0F) / kHoursApart);
}

}  // namespace maitre
