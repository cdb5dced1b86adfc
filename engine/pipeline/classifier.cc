#include "engine/pipeline/classifier.h"

#include <algorithm>

#include "engine/pipeline/folds.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

constexpr size_t kFolds = 5;

}  // namespace

absl::StatusOr<Block> Classifier::FitOutOfFold(Blocks blocks, const Labels& labels, const Job& job,
                                               size_t together) {
  Block scores;
  RETURN_IF_ERROR(
      instance_.Fit({.blocks = blocks, .labels = &labels}, job.Item(0, 1 + kFolds), &scores));
  if (scores.rows > 0) return scores;

  scores = Block::Dense(labels.rows(), labels.outputs());
  const std::vector<Fold> folds = DealFolds(labels.rows(), kFolds, together);
  for (size_t fold = 0; fold < folds.size() && folds.size() > 1; ++fold) {
    const auto& [held, rest] = folds[fold];
    const Labels rest_labels = labels.Select(rest);
    const Job part = job.Item(1 + fold, 1 + kFolds);
    Instance model(instance_.step());
    RETURN_IF_ERROR(model.Fit({.blocks = SelectRows(blocks, rest), .labels = &rest_labels}, part));
    ASSIGN_OR_RETURN(const Block unseen, model.Apply({.blocks = SelectRows(blocks, held)}, part));
    scores.Scatter(unseen, held);
  }
  return scores;
}

absl::Status Classifier::Fit(Blocks blocks, const Labels& labels, const Job& job, size_t together) {
  if (gives_probabilities()) return FitUncalibrated(blocks, labels, job);
  ASSIGN_OR_RETURN(const Block scores, FitOutOfFold(blocks, labels, job, together));
  calibration_ = Calibration::Fit(scores.values, labels.values.values);
  return absl::OkStatus();
}

absl::StatusOr<Block> Classifier::Probabilities(Blocks blocks, const Job& job) const {
  ASSIGN_OR_RETURN(Block scores, Scores(blocks, job));
  if (!gives_probabilities())
    std::ranges::transform(scores.values, scores.values.begin(), calibration_);
  return scores;
}

}  // namespace maitre
