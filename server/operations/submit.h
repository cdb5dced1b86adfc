// From a request to a queued operation. Whatever can be checked without reading the data is checked
// here, so a mistake is refused at once. The queued request has its defaults filled in and its
// recipes spelled out, and is tied to the dataset's newest revision.
#pragma once

#include "absl/status/statusor.h"
#include "engine/pipeline/registry.h"
#include "maitre/v1/operation.pb.h"
#include "storage/postgres/database.h"

namespace maitre {

absl::StatusOr<v1::Operation> Submit(storage::Database& database, const Registry& registry,
                                     const v1::TrainRequest& request);

absl::StatusOr<v1::Operation> Submit(storage::Database& database, const Registry& registry,
                                     const v1::EvaluateRequest& request);

}  // namespace maitre
