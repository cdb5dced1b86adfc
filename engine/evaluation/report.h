#pragma once

#include <optional>
#include <string>

#include "engine/evaluation/metrics.h"
#include "maitre/v1/results.pb.h"

namespace maitre {

// The slice that holds a candidate's paired differences from `other`, and their metrics' names.
inline std::string SliceAgainst(const std::string& other) { return "against " + other; }
inline std::string DifferenceIn(const std::string& metric) { return metric + "_difference"; }

// Whether a candidate's name has the form NAME@VERSION. A promotion may compare any two such
// candidates, so each one is reported with its differences from all the earlier ones.
inline bool IsVersionName(const std::string& candidate) {
  const size_t at = candidate.find_last_not_of("0123456789");
  return at != std::string::npos && candidate[at] == '@';
}

// Adds the measurements of one candidate, on one slice of the test data, to an evaluation.
struct Report {
  v1::Evaluation& evaluation;
  std::string candidate;
  std::string slice = "all";
  std::optional<double> x = std::nullopt;
  int fold = 0;

  Report Slice(std::string name, std::optional<double> at = std::nullopt) const {
    return {evaluation, candidate, std::move(name), at, fold};
  }
  Report Fold(int number) const { return {evaluation, candidate, slice, x, number}; }

  // Adds nothing for a figure that the data could not give.
  void Add(const std::string& metric, const std::optional<Estimate>& estimate) const {
    if (!estimate) return;
    v1::Measurement& row = *evaluation.add_measurements();
    row.set_candidate(candidate);
    row.set_fold(fold);
    row.set_slice(slice);
    if (x) row.set_x(*x);
    row.set_metric(metric);
    row.set_value(estimate->value);
    row.set_n(estimate->n);
    if (!estimate->interval) return;
    row.set_low(estimate->interval->first);
    row.set_high(estimate->interval->second);
  }
};

}  // namespace maitre
