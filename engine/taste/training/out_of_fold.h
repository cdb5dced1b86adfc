#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/training/fold.h"

namespace maitre {

// Training data for the classifiers of the taste recipe: the rows of all folds, one fold after
// another, with the signals of scorers that saw only what that fold knows.
struct OutOfFoldSignals {
  // Fits copies of the scorers on what the fold knows, and appends the fold's rows.
  absl::Status Add(const Fold& fold, const Scorers& like, const Scorers& rank, const Job& job);

  Block like_signals;
  Block rank_signals;
  std::vector<float> offsets;
  std::vector<Fold::Example> examples;
};

// Some rows of a table of signals, with the labels that a classifier should learn for them.
struct LabelledRows {
  // Each example's own row, labelled by whether it was liked.
  static LabelledRows OfRatings(absl::Span<const Fold::Example> examples);
  // All rows of each example, as a group in which the first was picked.
  static LabelledRows OfChoices(absl::Span<const Fold::Example> examples,
                                absl::Span<const float> offsets);

  std::vector<uint32_t> rows;
  Labels labels;
};

}  // namespace maitre
