// Stacking with a classifier of its own for closed days. A closed day is one event and not a dozen
// closed hours, and it hides the times that the restaurant keeps on its other days. So the views
// learn the two apart: whether each working day is closed, and the hours that it has if it is not.
#pragma once

#include <cstdint>

#include "absl/types/span.h"
#include "engine/hours/recipes/hour_table.h"
#include "engine/pipeline/block.h"
#include "engine/records/week.h"

namespace maitre {

// The column of SplitLabels, and so of a view's scores, that says whether a working day is closed.
constexpr int ClosedColumn(int day) { return Week::kHours + day; }

// Splits the 168 labels of each restaurant. The first 168 columns of the result are the same
// labels, but with each closed working day given the restaurant's usual hours. ClosedColumn
// follows.
Labels SplitLabels(const Labels& weeks);

// The features of the classifier for closed days, with 7 consecutive rows for each chosen
// restaurant. A row has each view's score for the day's being closed and the mean of each clue over
// the day, with their means over the week. It also has the outline of the day's hours according to
// the first view, the number of reviews, and the day as one-hot columns.
Block DayTable(const FirstStage& stage, absl::Span<const uint32_t> chosen);

}  // namespace maitre
