// The figures that judge each day's times, as a diner would. docs/evaluation.md defines them.
#pragma once

#include "absl/types/span.h"
#include "engine/evaluation/report.h"
#include "engine/hours/examples.h"
#include "engine/hours/inferred_week.h"

namespace maitre {

// How often the times and the closed days of some weeks are right.
struct DayScores {
  // There is a week for each restaurant of `test`.
  static DayScores Of(const Examples& test, absl::Span<const InferredWeek> weeks);

  void ReportTo(const Report& report) const;

  // Reports the main figures minus those of `other`, which must be for the same restaurants.
  void ReportDifferences(const DayScores& other, const Report& report) const;

  Ratio times_exact;
  Ratio times_within_30;
  Ratio week_exact;
  Ratio openings_off_the_hour;
  Ratio closed_recall;
  Ratio closed_precision;
  Ratio closed_f1;
};

// Reports how well the days' chances and ranges hold, and how many days can be printed. It adds
// nothing for weeks that have no estimates.
void ReportDayEstimates(const Examples& test, absl::Span<const InferredWeek> weeks,
                        const Report& report);

}  // namespace maitre
