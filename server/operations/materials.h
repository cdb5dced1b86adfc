#pragma once

#include "absl/status/statusor.h"
#include "engine/evaluation/experiment.h"
#include "maitre/v1/operation.pb.h"
#include "storage/postgres/database.h"

namespace maitre {

// Loads the test dataset and the stored models of a request that Submit has completed.
absl::StatusOr<Materials> LoadMaterials(storage::Database& database,
                                        const v1::EvaluateRequest& request);

}  // namespace maitre
