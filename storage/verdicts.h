// What people found on checking hours, and how that outlasts later imports.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "maitre/v1/audit.pb.h"
#include "storage/database.h"
#include "storage/datasets.h"

namespace maitre::storage {

// Stores all the checks as one revision, or none. It takes its turn as an import does.
absl::StatusOr<v1::RecordVerdictsResponse> RecordVerdicts(Database& database,
                                                          const v1::RecordVerdictsRequest& request,
                                                          absl::FunctionRef<bool()> cancelled);

// Gives stale rows in the table `incoming` the hours and verdict that their business has at
// `before`. A row is stale if its business has a verdict, and the row has no hours or hours that
// the business had in any revision. Other hours are news, and end any verdict but
// "closed for good". Gives how many verdicts end.
absl::StatusOr<int32_t> KeepVerdicts(Transaction& transaction, absl::string_view incoming,
                                     DatasetRevision before);

}  // namespace maitre::storage
