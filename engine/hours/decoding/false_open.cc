#include "engine/hours/decoding/false_open.h"

#include <algorithm>
#include <cmath>

namespace maitre {
namespace {

constexpr size_t kBands = 3;
// A band with fewer restaurants than this is measured on all restaurants.
constexpr int kMinInBand = 100;

size_t BandOf(uint32_t review_count) { return (review_count >= 10) + (review_count >= 50); }

}  // namespace

FalseOpenThresholds::Trial FalseOpenThresholds::Trial::Of(const DayDecoder& decoder,
                                                          absl::Span<const float> labels,
                                                          uint32_t review_count) {
  Trial trial = {review_count, static_cast<int>(std::ranges::count(labels, 0))};
  for (size_t i = 0; i < kThresholds.size(); ++i) {
    const Week week = WeekOf(decoder.At(kThresholds[i]));
    for (int hour = 0; hour < Week::kHours; ++hour)
      trial.called_open[i] += static_cast<int>(labels[hour] == 0) & week.open(hour);
  }
  return trial;
}

void FalseOpenThresholds::Fit(absl::Span<const Trial> trials) {
  rates_.assign(kBands, std::vector<float>(kThresholds.size()));
  for (size_t band = 0; band < kBands; ++band) {
    const auto in_band = [&](const Trial& trial) { return BandOf(trial.review_count) == band; };
    const bool enough = std::ranges::count_if(trials, in_band) >= kMinInBand;
    int closed = 0;
    for (const Trial& trial : trials) {
      if (enough && !in_band(trial)) continue;
      closed += trial.closed_hours;
      for (size_t i = 0; i < kThresholds.size(); ++i) rates_[band][i] += trial.called_open[i];
    }
    for (float& rate : rates_[band]) rate /= std::max(closed, 1);
  }
}

float FalseOpenThresholds::For(float budget, uint32_t review_count) const {
  const std::vector<float>& rates = rates_[BandOf(review_count)];
  const size_t within =
      std::ranges::find_if(rates, [&](float rate) { return rate <= budget; }) - rates.begin();
  if (within == 0) return kThresholds.front();
  const float share = (rates[within - 1] - budget) / (rates[within - 1] - rates[within]);
  return std::lerp(kThresholds[within - 1], kThresholds[within], share);
}

}  // namespace maitre
