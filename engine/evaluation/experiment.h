// From a request for an evaluation to the list of what must be trained and measured.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/evaluation/report.h"
#include "engine/pipeline/recipe.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/operation.pb.h"

namespace maitre {

// The stored data and models that a request refers to, besides its dataset. The caller loads them.
struct Materials {
  struct Model {
    v1::Recipe recipe;
    std::string artifact;
  };

  // The protocol's test dataset.
  std::optional<Snapshot> test_data;
  int64_t test_dataset_id = 0;
  int32_t test_revision = 0;
  // For each candidate whose source is a model, by that name. They are tested as they are.
  std::map<std::string, Model> models;
  // For models of tastes: what they were trained on, as AddVisits gives it.
  std::vector<uint64_t> seen_visits;
};

// One model to train and measure: a candidate, a baseline, or a candidate at one value of a sweep.
struct Contender {
  // Where a value of a sweep goes in the results.
  struct Point {
    // "PREFIX PARAMETER" at x, or else "PREFIX PARAMETER=VALUE" for a value that is no number.
    static Point Of(absl::string_view prefix, const std::string& parameter,
                    const std::string& value);

    std::string slice = "all";
    std::optional<double> x = std::nullopt;
  };

  std::string name;
  Recipe recipe;
  // The sweeps that Tune runs before the recipe is trained.
  std::vector<v1::Sweep> tuning = {};
  // If set, this stored model is tested, and the recipe is not trained.
  const std::string* artifact = nullptr;
  Point point = {};
  bool is_baseline = false;

  // A point on a curve reports a few main figures, and no slices of its own.
  bool on_curve() const { return point.slice != "all"; }
  Report ReportTo(v1::Evaluation& evaluation) const {
    return {evaluation, name, point.slice, point.x};
  }
};

struct Experiment {
  // Checks all that can be checked without data. The registry and materials must outlive it.
  static absl::StatusOr<Experiment> Plan(const Registry& registry, v1::EvaluateRequest request,
                                         const Materials& materials);

  // A rough upper bound on the size of its measurements, once serialised.
  size_t MeasurementBytes() const;

  const Registry* registry;
  // The candidates, each followed by the points of its curves; then the baselines that are recipes.
  std::vector<Contender> contenders;
  v1::Protocol protocol;
  bool validation;
  const Materials* materials;
  // The evaluation so far: everything but its `protocol` text and its measurements.
  v1::Evaluation description;
};

}  // namespace maitre
