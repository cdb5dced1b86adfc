#pragma once

#include <filesystem>

#include "absl/status/status.h"
#include "engine/sample/sample.h"

namespace maitre {

// Streams a sample into business.json and review.json, as Yelp's JSON Lines, and any events
// into event.json. Makes the folder if need be. Replaces an earlier sample, but refuses to
// overwrite any other file of those names.
absl::Status WriteSampleFiles(const SampleOptions& options, const std::filesystem::path& folder);

}  // namespace maitre
