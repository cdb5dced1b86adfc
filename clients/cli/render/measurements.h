#pragma once

#include <string>

#include "maitre/v1/results.pb.h"

namespace maitre::cli {

// Tables of candidates by metrics: first for all the test data, then for its slices, folds and
// curves. Any metric and slice will do, and they keep the order in which they first appear. Metrics
// go on in a further table when they would pass `width` columns. N is a range where the metrics of
// a row rest on different counts.
std::string RenderMeasurements(const v1::Evaluation& evaluation, int width);

}  // namespace maitre::cli
