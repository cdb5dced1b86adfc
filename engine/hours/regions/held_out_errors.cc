#include "engine/hours/regions/held_out_errors.h"

#include <algorithm>
#include <cmath>

#include "engine/evaluation/metrics.h"

namespace maitre {
namespace {

// Moving a city's hours by one hour makes room for a gain of over 10%.
constexpr double kLeastGain = 0.02;
// A model is about twice as often wrong in a country that it does not know, and its error varies
// by about a quarter among US cities.
constexpr double kMostOfUsualError = 1.5;
// This many listings measure an error to within about a tenth of itself.
constexpr size_t kManyListings = 100;
constexpr double kMostOfExpectedError = 1.2;

// The mean of loss(probability, label) over the known hours, with a restaurant as the unit.
template <typename Loss>
Ratio MeanLoss(const Block& probabilities, const Block& weeks, const Loss& loss) {
  Ratio mean;
  for (size_t row = 0; row < weeks.rows; ++row) {
    double sum = 0;
    double known = 0;
    for (size_t hour = 0; hour < weeks.columns; ++hour) {
      const float label = weeks.Row(row)[hour];
      if (std::isnan(label)) continue;
      sum += loss(probabilities.Row(row)[hour], label);
      ++known;
    }
    mean.Add(sum, known);
  }
  return mean;
}

Estimate ResultOf(const Ratio& ratio) { return ratio.Result().value_or(Estimate{}); }

float Squared(float probability, float label) {
  return (probability - label) * (probability - label);
}
float Wrong(float probability, float label) { return (probability > 0.5F) != (label == 1); }
float Expected(float probability, float /*label*/) {
  return std::min(probability, 1 - probability);
}

}  // namespace

Gain Gain::Of(const Block& better, const Block& worse, const Block& weeks) {
  const Ratio before = MeanLoss(worse, weeks, Squared);
  const Estimate gain = before.Less(MeanLoss(better, weeks, Squared)).value_or(Estimate{});
  const double scale = ResultOf(before).value;
  return scale > 0 ? Gain{gain.value / scale, gain.StandardError() / scale} : Gain{0, 0};
}

bool Gain::is_useful() const { return share > kLeastGain; }

double ErrorOf(const Block& probabilities, const Block& weeks) {
  return ResultOf(MeanLoss(probabilities, weeks, Wrong)).value;
}

bool ProvesReliable(const Block& probabilities, const Block& weeks, double usual_error) {
  const Estimate error = ResultOf(MeanLoss(probabilities, weeks, Wrong));
  const double most = error.value + error.StandardError();
  return most <= kMostOfUsualError * usual_error ||
         (weeks.rows >= kManyListings &&
          most <= kMostOfExpectedError * ResultOf(MeanLoss(probabilities, weeks, Expected)).value);
}

}  // namespace maitre
