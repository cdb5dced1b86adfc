#include "api/measurements.h"

#include <string>
#include <utility>

#include "absl/strings/strip.h"

namespace maitre {
namespace {

using M = v1::Measurement;

// Add a line here for each new metric that is not a plain number. Clients print a SHARE as a
// percentage. The command line's summaries list their metrics in clients/cli/render/figures.cc.
constexpr std::pair<absl::string_view, M::Unit> kUnits[] = {
    {"accuracy", M::SHARE},
    {"calibration_error", M::SHARE},
    {"calibration_gap", M::SHARE},
    {"closed_f1", M::SHARE},
    {"closed_for_good_recall", M::SHARE},
    {"closed_precision", M::SHARE},
    {"closed_recall", M::SHARE},
    {"closing_in_range", M::SHARE},
    {"coverage", M::SHARE},
    {"day_calibration_error", M::SHARE},
    {"days_printed", M::SHARE},
    {"equal_coverage_precision", M::SHARE},
    {"error", M::SHARE},
    {"exact_day", M::SHARE},
    {"false_closed", M::SHARE},
    {"false_open", M::SHARE},
    {"likely_closed_precision", M::SHARE},
    {"opening_in_range", M::SHARE},
    {"openings_off_the_hour", M::SHARE},
    {"precision", M::SHARE},
    {"precision_gain", M::SHARE},
    {"printable_days", M::SHARE},
    {"printed_right", M::SHARE},
    {"times_exact", M::SHARE},
    {"times_within_30", M::SHARE},
    {"top_quarter_precision", M::SHARE},
    {"training_error", M::SHARE},
    {"true_closed", M::SHARE},
    {"true_open", M::SHARE},
    {"user_precision", M::SHARE},
    {"week_exact", M::SHARE},
    {"wins", M::COUNT},
    {"wins_on_test", M::COUNT},
    {"chosen", M::FLAG},
    {"end_of_data", M::FLAG},
    {"never_wins", M::FLAG},
    {"shortlisted", M::FLAG},
};

// The rest of the slice's name is its subject.
constexpr std::pair<absl::string_view, M::SliceKind> kSlicePrefixes[] = {
    {"history ", M::HISTORY},    {"by ", M::CURVE},     {"tuning ", M::TUNING},
    {"against ", M::COMPARISON}, {"grid of ", M::GRID},
};

M::Unit UnitOf(absl::string_view metric) {
  // A difference between two candidates has the unit of the metric itself.
  for (const char* suffix : {"_over_first", "_over_nearby", "_difference"})
    absl::ConsumeSuffix(&metric, suffix);
  for (const auto& [name, unit] : kUnits) {
    if (name == metric) return unit;
  }
  return M::NUMBER;
}

// Shortens `slice` to its subject, if its kind has one, and otherwise to nothing.
M::SliceKind ConsumeKind(absl::string_view& slice) {
  for (const auto& [prefix, kind] : kSlicePrefixes) {
    if (absl::ConsumePrefix(&slice, prefix)) return kind;
  }
  const absl::string_view name = std::exchange(slice, "");
  if (name == "all") return M::WHOLE;
  if (name == "confusion") return M::CONFUSION;
  return absl::StartsWith(name, "winners on ") ? M::WINNERS : M::PART;
}

}  // namespace

void DescribeMeasurement(v1::Measurement& measurement) {
  absl::string_view subject = measurement.slice();
  const M::SliceKind kind = ConsumeKind(subject);
  // "PARAMETER=VALUE" has a setting. A feature block, such as "words(ngrams=2)", has none.
  const size_t sign = subject.find_first_of("=(");
  if ((kind == M::CURVE || kind == M::TUNING) && sign != subject.npos && subject[sign] == '=') {
    measurement.set_setting(std::string(subject.substr(sign + 1)));
    subject = subject.substr(0, sign);
  }
  measurement.set_subject(std::string(subject));
  measurement.set_slice_kind(kind);
  measurement.set_unit(UnitOf(measurement.metric()));
}

}  // namespace maitre
