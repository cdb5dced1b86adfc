#pragma once

#include <string>
#include <vector>

#include "maitre/v1/results.pb.h"

namespace maitre::cli {

// An evaluation's figures for people. With nothing `wanted`, that is a summary: the whole test
// data, the error on each slice, the curves of its sweeps and what tuning chose. Otherwise it is
// every figure of the slices, folds and curves whose names hold one of those words.
std::string RenderFigures(const v1::Evaluation& evaluation, int width,
                          const std::vector<std::string>& wanted);

}  // namespace maitre::cli
