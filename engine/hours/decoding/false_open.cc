#include "engine/hours/decoding/false_open.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/parallel.h"

namespace maitre {
namespace {

// The thresholds that are measured. At the last one, no hour is ever called open.
constexpr std::array kThresholds = {0.5F,  0.57F, 0.64F, 0.7F,  0.76F, 0.82F,
                                    0.88F, 0.93F, 0.97F, 0.99F, 2.0F};
constexpr size_t kBands = 3;
// A band with fewer restaurants than the minimum is measured on all restaurants. One with more than
// the maximum is sampled, to save time.
constexpr size_t kMinInBand = 100;
constexpr size_t kMaxInBand = 3000;

size_t BandOf(uint32_t review_count) { return (review_count >= 10) + (review_count >= 50); }

}  // namespace

void FalseOpenThresholds::Fit(const Examples& examples, const Block& held_out,
                              const Decoder& decoder) {
  rates_.assign(kBands, std::vector<float>(kThresholds.size()));
  for (size_t band = 0; band < kBands; ++band) {
    std::vector<uint32_t> all;
    std::vector<uint32_t> members;
    for (uint32_t i = 0; i < examples.size(); ++i) {
      all.push_back(i);
      if (BandOf(examples.rows[i].review_count) == band) members.push_back(i);
    }
    if (members.size() < kMinInBand) members = all;
    const size_t stride = (members.size() + kMaxInBand - 1) / kMaxInBand;
    std::vector<Decoder::Shortlist> shortlists((members.size() + stride - 1) / stride);
    ParallelFor(shortlists.size(), [&](size_t i) {
      shortlists[i] = decoder.ShortlistFor(held_out.Row(members[i * stride]));
    });
    ParallelFor(kThresholds.size() - 1, [&](size_t threshold) {
      int closed = 0;
      int called_open = 0;
      for (size_t at = 0; at < members.size(); at += stride) {
        const Week week = shortlists[at / stride].At(kThresholds[threshold]);
        for (int hour = 0; hour < Week::kHours; ++hour) {
          const bool is_closed = examples.weeks.values.Row(members[at])[hour] == 0;
          closed += is_closed;
          called_open += static_cast<int>(is_closed) & week.open(hour);
        }
      }
      rates_[band][threshold] = static_cast<float>(called_open) / std::max(closed, 1);
    });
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
