#include "engine/taste/training/out_of_fold.h"

#include "base/status.h"

namespace maitre {

absl::Status OutOfFoldSignals::Add(const Fold& fold, const Scorers& like, const Scorers& rank,
                                   const Job& job) {
  for (Fold::Example example : fold.examples) {
    example.first_row += offsets.size();
    examples.push_back(example);
  }
  offsets.insert(offsets.end(), fold.offsets.begin(), fold.offsets.end());
  for (const bool ranking : {false, true}) {
    Scorers scorers = (ranking ? rank : like).Unfitted();
    RETURN_IF_ERROR(scorers.Fit(fold.known, fold.catalogue, job.Item(ranking, 2)));
    RETURN_IF_ERROR(fold.AppendSignals(scorers, /*only_choices=*/ranking,
                                       ranking ? rank_signals : like_signals));
  }
  return absl::OkStatus();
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
