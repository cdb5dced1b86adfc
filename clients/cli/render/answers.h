// Weeks and recommendations, for people. Each function gives whole lines unless it says otherwise.
#pragma once

#include <string>

#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

// A grid of days by hours, shaded by the chance of being open, with each day's intervals beside it.
std::string Render(const v1::PredictHoursResponse& week);

// One line, such as "ID  NAME  Mon-Sat 11:00-21:00; Sun closed". Lines of a batch align.
std::string RenderLine(const v1::PredictHoursResponse& week);

std::string Render(const v1::RecommendResponse& list);

// Part of a line: "model hours@2, dataset yelp revision 1".
std::string Describe(const v1::Provenance& provenance);

}  // namespace maitre::cli
