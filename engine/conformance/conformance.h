// Tries a component on synthetic data against the contract in maitre/abi.h.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/conformance/trial_data.h"
#include "engine/pipeline/pipeline.h"

namespace maitre {

struct Finding {
  std::string promise;  // Such as "gives the same result once saved and loaded".
  absl::Status result;
};

// One finding for each promise of the step's kind. A component that takes blocks is tried on
// several kinds; it may refuse some as bad input, but must take one.
std::vector<Finding> CheckConformance(const Step& step, const TrialData& data);

}  // namespace maitre
