// Takedowns and retention, for people. Each function gives whole lines.
#pragma once

#include <string>

#include "maitre/v1/removal_service.pb.h"

namespace maitre::cli {

std::string Render(const v1::TakeDownReviewsResponse& takedown);
std::string Render(const v1::RetentionPolicy& policy);
std::string Render(const v1::PruneResponse& pruning);

}  // namespace maitre::cli
