#include "engine/evaluation/curves.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

namespace maitre {
namespace {

// Whether the curve's parameter is an upper limit on a count, such as chi2.k. That is taken to be
// any parameter that accepts only whole numbers, except a minimum ("min_"): equal figures at two
// minimums are a real result.
bool VariesCount(const Contender& point) {
  const std::string parameter(absl::StripPrefix(point.point.slice, "by "));
  const double x = *point.point.x;
  const auto takes = [&](double value) {
    return point.recipe.With(parameter, absl::StrFormat("%.1f", value)).ok();
  };
  return !absl::StrContains(parameter, "min_") && x == std::round(x) && !takes(x - 0.5) &&
         !takes(x + 0.5);
}

// `largest` is the point of the curve with the largest value that was asked for.
void EndCurve(const Contender& largest, v1::Evaluation& evaluation) {
  const auto on_curve = [&](const v1::Measurement& row) {
    return row.candidate() == largest.name && row.slice() == largest.point.slice;
  };
  using Figures = std::vector<std::tuple<std::string, double, double, double>>;
  std::map<double, Figures> points;
  size_t tested = 0;
  for (const v1::Measurement& row : evaluation.measurements()) {
    if (!on_curve(row)) continue;
    if (points.empty()) tested = row.n();
    points[row.x()].emplace_back(row.metric(), row.value(), row.low(), row.high());
  }
  if (points.empty()) return;
  auto last = std::prev(points.end());
  if (VariesCount(largest)) {
    while (last != points.begin() && std::prev(last)->second == last->second) --last;
  }
  const double end = last->first;
  if (end >= *largest.point.x) return;
  auto& rows = *evaluation.mutable_measurements();
  rows.erase(
      std::remove_if(rows.begin(), rows.end(),
                     [&](const v1::Measurement& row) { return on_curve(row) && row.x() > end; }),
      rows.end());
  largest.ReportTo(evaluation)
      .Slice(largest.point.slice, end)
      .Add("end_of_data", Estimate{1, std::nullopt, tested});
}

}  // namespace

void EndCurvesWithData(const Experiment& experiment, v1::Evaluation& evaluation) {
  std::map<std::pair<std::string, std::string>, const Contender*> largest;
  for (const Contender& contender : experiment.contenders) {
    if (!contender.point.x) continue;
    const Contender*& point = largest[{contender.name, contender.point.slice}];
    if (point == nullptr || point->point.x < contender.point.x) point = &contender;
  }
  for (const auto& [curve, point] : largest) EndCurve(*point, evaluation);
}

}  // namespace maitre
