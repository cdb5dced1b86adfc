#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "maitre/v1/audit.pb.h"
#include "server/serving/loaded_models.h"
#include "storage/postgres/database.h"

namespace maitre {

// Passes the most suspicious findings to `send`, in order, with ties in the order of their ids.
// It is CANCELLED once `cancelled` says so or `send` returns false.
//
// A first pass keeps only each restaurant's suspicion, and a second makes the full findings for
// those that are sent. Each holds the reviews of a few hundred restaurants at a time.
absl::Status AuditHours(storage::Database& database, LoadedModels& models,
                        const v1::AuditHoursRequest& request,
                        absl::FunctionRef<bool(const v1::AuditFinding&)> send,
                        absl::FunctionRef<bool()> cancelled);

}  // namespace maitre
