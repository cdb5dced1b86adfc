#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "maitre/v1/audit.pb.h"
#include "server/serving/pin.h"
#include "storage/postgres/database.h"

namespace maitre {

// Answers an audit that has a `new_region`: sends up to `limit` of the restaurants there that list
// no hours, in the order in which to call them. NOT_FOUND if no restaurant is in that region.
absl::Status SendFirstCalls(storage::Database& database, const Pin& pin,
                            const v1::AuditHoursRequest& request, size_t limit,
                            absl::FunctionRef<bool(const v1::AuditFinding&)> send,
                            absl::FunctionRef<bool()> cancelled);

}  // namespace maitre
