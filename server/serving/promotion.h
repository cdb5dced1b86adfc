// Moves aliases and prunes versions. Each change is stored with its receipt.
#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "maitre/v1/result_service.pb.h"
#include "server/serving/loaded_models.h"
#include "storage/postgres/database.h"
#include "storage/writes/receipts.h"

namespace maitre {

absl::StatusOr<v1::AliasMove> PromoteModel(storage::Database& database, LoadedModels& models,
                                           const v1::PromoteModelRequest& request,
                                           const storage::Receipt& receipt);

absl::StatusOr<v1::AliasMove> RollBackModel(storage::Database& database, LoadedModels& models,
                                            const v1::RollBackModelRequest& request,
                                            const storage::Receipt& receipt);

absl::Status DeleteAlias(storage::Database& database, const v1::DeleteAliasRequest& request,
                         const storage::Receipt& receipt);

// A version also stays until the next one is `keep_for` old.
absl::StatusOr<v1::PruneModelResponse> PruneModel(storage::Database& database, LoadedModels& models,
                                                  const v1::PruneModelRequest& request,
                                                  const storage::Receipt& receipt,
                                                  absl::Duration keep_for = {});

}  // namespace maitre
