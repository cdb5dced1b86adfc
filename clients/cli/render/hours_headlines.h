#pragma once

#include <string>

#include "maitre/v1/results.pb.h"

namespace maitre::cli {

// One narrow table of what a diner would notice, beside each candidate's error, and how to read it.
// Empty for an evaluation that did not judge the times of days.
std::string RenderHoursHeadlines(const v1::Evaluation& evaluation);

}  // namespace maitre::cli
