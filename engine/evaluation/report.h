#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/evaluation/metrics.h"
#include "engine/pipeline/recipe.h"
#include "maitre/v1/results.pb.h"

namespace maitre {

// A candidate, ready to train.
struct Contender {
  std::string name;
  Recipe recipe;
};

// Adds the measurements of one candidate, on one slice of the test data, to an evaluation.
struct Report {
  v1::Evaluation& evaluation;
  std::string candidate;
  std::string slice = "all";

  Report Slice(std::string name) const { return {evaluation, candidate, std::move(name)}; }

  // Adds nothing for a figure that the data could not give.
  void Add(const char* metric, const std::optional<Estimate>& estimate) const {
    if (!estimate) return;
    v1::Measurement& row = *evaluation.add_measurements();
    row.set_candidate(candidate);
    row.set_slice(slice);
    row.set_metric(metric);
    row.set_value(estimate->value);
    row.set_n(estimate->n);
    if (!estimate->interval) return;
    row.set_low(estimate->interval->first);
    row.set_high(estimate->interval->second);
  }
};

}  // namespace maitre
