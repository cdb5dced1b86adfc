// What many tests of the engine and the plugins start from.
#pragma once

#include <functional>
#include <string>

#include "engine/pipeline/instance.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/results.pb.h"

namespace maitre {

// The built-in plugins.
const Registry& Plugins();

// The default synthetic sample.
const Snapshot& Sample();

// A copy of a snapshot. `change` may edit each review, and gives false to drop it.
Snapshot Edited(const Snapshot& snapshot, const std::function<bool(Review&)>& change);

// An unfitted step, such as "ridge(lambda=2)".
Instance Make(const std::string& step);

// One figure of an evaluation. Throws if there is none.
double Figure(const v1::Evaluation& evaluation, const std::string& candidate,
              const std::string& metric, const std::string& slice = "all");

}  // namespace maitre
