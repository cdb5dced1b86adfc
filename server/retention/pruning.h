// Applying the retention policy, on request and by itself.
#pragma once

#include <stop_token>

#include "absl/status/statusor.h"
#include "maitre/v1/removal_service.pb.h"
#include "server/serving/loaded_models.h"
#include "storage/postgres/database.h"

namespace maitre {

// Prunes models first, because the revisions that only they needed can then go too.
absl::StatusOr<v1::PruneResponse> Prune(storage::Database& database, LoadedModels& models,
                                        const v1::PruneRequest& request);

// Applies the stored policy again and again, until `stop` is requested. Every server does so.
void KeepPruning(const std::stop_token& stop, storage::Database& database, LoadedModels& models);

}  // namespace maitre
