// What has been done to a model's versions and aliases, for people.
#pragma once

#include <string>

#include "maitre/v1/result_service.pb.h"

namespace maitre::cli {

std::string Render(const v1::AliasMove& move);
std::string Render(const v1::PruneModelResponse& pruning);

}  // namespace maitre::cli
