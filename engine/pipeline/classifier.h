#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "engine/pipeline/calibration.h"
#include "engine/pipeline/instance.h"

namespace maitre {

// Wraps any plugin's classifier, so that it gives out-of-fold scores and probabilities. If the
// plugin does not provide them itself, they come from cross-validation.
class Classifier {
 public:
  using Blocks = absl::Span<const MaitreBlock>;

  explicit Classifier(Step step) : instance_(std::move(step)) {}

  const Instance& instance() const { return instance_; }

  // Fits the model, and returns each training row's scores from a model that did not see its
  // labels. Each run of `together` rows stays in one fold.
  absl::StatusOr<Block> FitOutOfFold(Blocks blocks, const Labels& labels, const Job& job,
                                     size_t together = 1);

  // Fits the model and, if its scores are not probabilities, a calibration of them.
  absl::Status Fit(Blocks blocks, const Labels& labels, const Job& job, size_t together = 1);

  // Fits once, with no folds. Scores that are not probabilities then go through a plain logistic
  // curve, which keeps a margin's decision.
  absl::Status FitUncalibrated(Blocks blocks, const Labels& labels, const Job& job) {
    return instance_.Fit({.blocks = blocks, .labels = &labels}, job);
  }

  absl::StatusOr<Block> Scores(Blocks blocks, const Job& job) const {
    return instance_.Apply({.blocks = blocks}, job);
  }
  absl::StatusOr<Block> Probabilities(Blocks blocks, const Job& job) const;

  void Transfer(sdk::State& state) { state(instance_, calibration_); }

 private:
  bool gives_probabilities() const { return instance_.step().can(MAITRE_GIVES_PROBABILITIES); }

  Instance instance_;
  Calibration calibration_;
};

}  // namespace maitre
