// The figures of an evaluation of hours. docs/evaluation.md defines them.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/evaluation/report.h"
#include "engine/hours/examples.h"
#include "engine/hours/hours_model.h"

namespace maitre {

// Compares forecasts with the listed hours of the same restaurants. Both must outlive it.
class Scorecard {
 public:
  Scorecard(const Examples& test, const Forecasts& forecasts);

  // The share of wrong hours, over some restaurants or over all.
  Ratio Error(absl::Span<const uint32_t> restaurants) const { return Error(weeks_, restaurants); }
  Ratio Error() const { return Error(all_); }

  // Reports each main figure minus that of `other`, which must be for the same restaurants.
  void ReportDifferences(const Scorecard& other, const Report& report) const;

  // The error and the false-open rate.
  void ReportBriefly(const Report& report) const;

  // Every figure, slice and curve. `lacking` has the review count of each restaurant that lacks
  // hours.
  void ReportFully(const Report& report, absl::Span<const uint32_t> lacking) const;

 private:
  // Counts over some of one restaurant's known hours.
  struct Confusion {
    int hours = 0;
    int closed = 0;
    int false_open = 0;
    int false_closed = 0;

    int wrong() const { return false_open + false_closed; }
  };
  using Confusions = std::vector<Confusion>;  // One for each restaurant.

  // Hours `first`, `first + step` and so on, `count` in all. Monday follows Sunday.
  struct Hours {
    int first = 0;
    int count = Week::kHours;
    int step = 1;
  };

  struct DayAndProbabilityScores {
    Ratio exact_day;
    Ratio log_loss;
    Ratio calibration_error;
  };

  static Ratio Error(const Confusions& counts, absl::Span<const uint32_t> restaurants);
  static Ratio FalseOpen(const Confusions& counts, absl::Span<const uint32_t> restaurants);
  static void ReportRates(const Confusions& counts, absl::Span<const uint32_t> restaurants,
                          const Report& report);

  Confusions Count(Hours hours, absl::FunctionRef<bool(uint32_t restaurant, int hour)> open) const;
  Confusions Count(Hours hours) const;

  DayAndProbabilityScores ScoreDaysAndProbabilities() const;
  void ReportDaysAndProbabilities(const Report& report) const;
  void ReportGivenTuesday(const Report& report) const;
  void ReportGroups(const Report& report) const;
  void ReportConfidentHalf(const Report& report) const;
  void ReportReweighted(const Report& report, absl::Span<const uint32_t> lacking) const;
  void ReportConfusion(const Report& report) const;
  void ReportCurves(const Report& report) const;

  const Examples& test_;
  const Forecasts& forecasts_;
  std::vector<uint32_t> all_;
  Confusions weeks_;
};

}  // namespace maitre
