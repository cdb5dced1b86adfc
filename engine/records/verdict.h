#pragma once

#include "absl/status/status.h"
#include "maitre/v1/audit.pb.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// Changes a business to what a person found it to be. INVALID_ARGUMENT if the check lacks hours
// that its verdict needs, or confirms hours that are not the listed ones.
absl::Status ApplyVerdict(const v1::HoursCheck& check, v1::Business& business);

}  // namespace maitre
