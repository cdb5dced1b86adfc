#include "engine/taste/training/out_of_fold.h"

#include <algorithm>

#include "base/status.h"
#include "engine/parallel.h"

namespace maitre {
namespace {

// One table from those of each scorer in each fold: scorers side by side, and folds in turn.
absl::StatusOr<Block> Join(absl::Span<const Block> parts, size_t folds, size_t rows) {
  size_t columns = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].columns != parts[i - i % folds].columns) return UnsteadySignals();
    if (i % folds == 0) columns += parts[i].columns;
  }
  Block table = Block::Dense(rows, columns);
  float* out = table.values.data();
  for (size_t fold = 0; fold < folds && !parts.empty(); ++fold) {
    for (size_t row = 0; row < parts[fold].rows; ++row) {
      for (size_t i = fold; i < parts.size(); i += folds) {
        for (const float value : parts[i].Row(row)) *out++ = value;
      }
    }
  }
  return table;
}

}  // namespace

absl::StatusOr<OutOfFoldSignals> OutOfFoldSignals::Run(absl::Span<const Fold> folds,
                                                       absl::FunctionRef<absl::Status()> profile,
                                                       const Scorers& like, const Scorers& rank,
                                                       const Job& job) {
  // A scorer answers all of a fold's users while it is in the cache, and is then freed.
  std::vector<Block> parts((like.size() + rank.size()) * folds.size());
  const auto try_those = [&](bool with_features) {
    return TryParallelFor(parts.size(), [&](size_t i) -> absl::Status {
      const bool liking = i / folds.size() < like.size();
      const Scorers& scorers = liking ? like : rank;
      const size_t number = i / folds.size() - (liking ? 0 : like.size());
      if (scorers.ReadsFeatures(number) != with_features) return absl::OkStatus();
      const Fold& fold = folds[i % folds.size()];
      Scorers scorer = scorers.Unfitted(number, 1);
      RETURN_IF_ERROR(scorer.Fit(fold.known, fold.catalogue, job.Item(i, parts.size())));
      ASSIGN_OR_RETURN(parts[i], fold.Ask(scorer, /*only_choices=*/!liking));
      return absl::OkStatus();
    });
  };
  const auto try_side = [&](size_t side) -> absl::Status {
    if (side == 0) RETURN_IF_ERROR(profile());
    return try_those(/*with_features=*/side == 0);
  };
  RETURN_IF_ERROR(TryParallelFor(2, try_side));

  OutOfFoldSignals all;
  for (const Fold& fold : folds) {
    for (Fold::Example example : fold.examples) {
      example.first_row += all.offsets.size();
      all.examples.push_back(example);
    }
    all.offsets.insert(all.offsets.end(), fold.offsets.begin(), fold.offsets.end());
  }
  const size_t like_parts = like.size() * folds.size();
  RETURN_IF_ERROR(TryParallelFor(2, [&](size_t side) -> absl::Status {
    const absl::Span<const Block> both = parts;
    Block& table = side == 0 ? all.like_signals : all.rank_signals;
    ASSIGN_OR_RETURN(table, Join(side == 0 ? both.first(like_parts) : both.subspan(like_parts),
                                 folds.size(), all.offsets.size()));
    return absl::OkStatus();
  }));
  return all;
}

LabelledRows LabelledRows::OfRatings(absl::Span<const Fold::Example> examples) {
  LabelledRows ratings = {.labels = {.values = Block::Dense(examples.size(), 1)}};
  for (const Fold::Example& example : examples) {
    ratings.labels.values.values[ratings.rows.size()] = example.liked;
    ratings.rows.push_back(example.first_row);
  }
  return ratings;
}

LabelledRows LabelledRows::OfChoices(absl::Span<const Fold::Example> examples,
                                     absl::Span<const float> offsets) {
  LabelledRows choices;
  Labels& labels = choices.labels;
  for (const Fold::Example& example : examples) {
    for (uint32_t row = example.first_row; row < example.first_row + example.row_count; ++row) {
      choices.rows.push_back(row);
      labels.values.values.push_back(row == example.first_row);
      labels.groups.push_back(example.first_row);
      labels.offsets.push_back(offsets[row]);
    }
  }
  labels.values.rows = choices.rows.size();
  labels.values.columns = 1;
  return choices;
}

}  // namespace maitre
