// Moves aliases and prunes versions. This server has switched by the time that a call returns.
#pragma once

#include "absl/status/statusor.h"
#include "maitre/v1/result_service.pb.h"
#include "server/serving/loaded_models.h"
#include "storage/database.h"

namespace maitre {

absl::StatusOr<v1::AliasMove> PromoteModel(storage::Database& database, LoadedModels& models,
                                           const v1::PromoteModelRequest& request);

absl::StatusOr<v1::AliasMove> RollBackModel(storage::Database& database, LoadedModels& models,
                                            const v1::RollBackModelRequest& request);

absl::Status DeleteAlias(storage::Database& database, LoadedModels& models,
                         const v1::DeleteAliasRequest& request);

absl::StatusOr<v1::PruneModelResponse> PruneModel(storage::Database& database, LoadedModels& models,
                                                  const v1::PruneModelRequest& request);

}  // namespace maitre
