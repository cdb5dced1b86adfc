#include "engine/pipeline/classifier.h"

#include <algorithm>

#include "base/status.h"
#include "engine/pipeline/folds.h"

namespace maitre {
namespace {

// Five folds, or three on data so large that a model of two thirds of it is nearly as good.
size_t FoldsFor(size_t runs) { return runs > 10000 ? 3 : 5; }

// A view of some rows of blocks. Unlike SelectRows, it also takes blocks that are such views.
class RowSubset {
 public:
  RowSubset(Classifier::Blocks whole, absl::Span<const uint32_t> rows)
      : stored_(whole.size(), {rows.begin(), rows.end()}) {
    for (size_t i = 0; i < whole.size(); ++i) {
      if (whole[i].row_index != nullptr) {
        for (uint32_t& row : stored_[i]) row = whole[i].row_index[row];
      }
      blocks_.push_back(SelectRows({whole[i]}, stored_[i]).front());
    }
  }

  Classifier::Blocks blocks() const { return blocks_; }

 private:
  std::vector<std::vector<uint32_t>> stored_;
  std::vector<MaitreBlock> blocks_;
};

}  // namespace

absl::StatusOr<Block> Classifier::FitOutOfFold(Blocks blocks, const Labels& labels, const Job& job,
                                               size_t together) {
  const size_t count = FoldsFor(labels.rows() / together);
  Block scores;
  RETURN_IF_ERROR(
      instance_.Fit({.blocks = blocks, .labels = &labels}, job.Item(0, 1 + count), &scores));
  if (scores.rows > 0) return scores;

  scores = Block::Dense(labels.rows(), labels.outputs());
  const std::vector<Fold> folds = DealFolds(labels.rows(), count, together);
  for (size_t fold = 0; fold < folds.size() && folds.size() > 1; ++fold) {
    const auto& [held, rest] = folds[fold];
    const Labels rest_labels = labels.Select(rest);
    const Job part = job.Item(1 + fold, 1 + count);
    Instance model(instance_.step());
    RETURN_IF_ERROR(
        model.Fit({.blocks = RowSubset(blocks, rest).blocks(), .labels = &rest_labels}, part));
    ASSIGN_OR_RETURN(const Block unseen,
                     model.Apply({.blocks = RowSubset(blocks, held).blocks()}, part));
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
