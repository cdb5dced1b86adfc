#pragma once

#include <string>
#include <vector>

#include "maitre/v1/results.pb.h"

namespace maitre::cli {

// Renders an evaluation's figures. If `wanted` is empty, it gives a summary: the figures on all the
// test data, the error on each slice, the sweeps' curves and what tuning chose. Otherwise it gives
// every figure of the slices, folds and curves whose names contain one of those words.
std::string RenderFigures(const v1::Evaluation& evaluation, int width,
                          const std::vector<std::string>& wanted);

}  // namespace maitre::cli
