// Figures with 95% confidence intervals. The sampling unit is a restaurant or a user, never a
// single hour or rating, because the hours or ratings of one unit are correlated.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"

namespace maitre {

// With fewer units than this, their spread says too little to tell a difference from luck.
inline constexpr size_t kFewestPairedUnits = 10;

struct Estimate {
  double value;
  std::optional<std::pair<double, double>> interval;  // None if it rests on one unit.
  size_t n;

  // Derived from the interval. It is 0 if there is no interval.
  double StandardError() const;
};

// A ratio of two sums over units, such as wrong hours to all hours.
class Ratio {
 public:
  // Adds one unit's numerator and denominator. A unit whose `whole` is 0 is not counted.
  void Add(double part, double whole = 1);
  void Add(const Ratio& more) {
    units_.insert(units_.end(), more.units_.begin(), more.units_.end());
  }

  // The ratio, with an interval by the delta method. None if nothing was added.
  std::optional<Estimate> Result() const;

  // This ratio less `other`, which was given the same units in the same order. The interval is
  // paired, so luck that both ratios share cancels out. There is none for fewer than
  // kFewestPairedUnits units.
  std::optional<Estimate> Less(const Ratio& other) const;

 private:
  // How far each unit moves the ratio, to first order. The shifts add up to 0.
  std::vector<double> Shifts(double value) const;

  std::vector<std::pair<double, double>> units_;
};

// One prediction of something that did or did not happen.
struct Outcome {
  uint32_t unit;
  float score;
  bool happened;
};

// The area under the ROC curve, with ties counting half. None unless both outcomes occur.
std::optional<double> Auc(std::vector<Outcome> outcomes);

// The same, with an interval from resampling the units, which are numbered from 0.
std::optional<Estimate> AucWithInterval(std::vector<Outcome> outcomes, uint64_t seed);

// The first AUC less the second. Both are of the same units, and are resampled together.
// There is no interval for fewer than kFewestPairedUnits units.
std::optional<Estimate> AucDifference(std::vector<Outcome> outcomes, std::vector<Outcome> others,
                                      uint64_t seed);

// The expected calibration error: the gap between predicted and observed rates, averaged over ten
// equal bins of probability and weighted by their sizes. The outcomes must be sorted by unit.
Ratio CalibrationError(absl::Span<const Outcome> outcomes);

// A probability below 0.001 counts as 0.001, so that the loss is finite.
double LogLoss(float probability, bool happened);

}  // namespace maitre
