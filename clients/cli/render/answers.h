// Recommendations, for people. Each function gives whole lines unless it says otherwise.
#pragma once

#include <string>

#include "maitre/v1/prediction.pb.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre::cli {

std::string Render(const v1::RecommendResponse& list);

// Whether any restaurant of the list has a chance of having closed for good.
bool HasClosures(const v1::RecommendResponse& list);

// Part of a line: "model hours@2, dataset yelp revision 1".
std::string Describe(const v1::Provenance& provenance);

}  // namespace maitre::cli
