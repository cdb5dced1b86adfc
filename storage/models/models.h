// Stored models. A version never changes, and its number is never used again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/result_service.pb.h"
#include "maitre/v1/results.pb.h"
#include "storage/datasets/datasets.h"
#include "storage/paging.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// The alias that a name alone stands for.
inline constexpr char kLiveAlias[] = "live";

// INVALID_ARGUMENT unless it is a name that starts with a letter.
absl::Status CheckAlias(absl::string_view alias);

// A model as a request names it: "NAME", "NAME@VERSION" or "NAME@ALIAS".
struct ModelName {
  static absl::StatusOr<ModelName> Parse(absl::string_view text);

  std::string ToString() const;
  // The error to give when there is no such model.
  absl::Status NotFound() const;

  std::string name;
  // At most one of these is set.
  std::optional<int32_t> version;
  std::optional<std::string> alias;
};

// Stores an artifact under an operation's id, in transactions from `begin`. It is safe to repeat.
absl::Status StageArtifact(const Database& database, int32_t operation_id,
                           absl::string_view artifact,
                           absl::FunctionRef<absl::StatusOr<Transaction>()> begin);
// Deletes what is staged. Lock the operation's row FOR UPDATE first, which waits for all staging.
absl::Status DropStaged(Transaction& transaction, int32_t operation_id);

// Makes an operation's staged artifact the next version of description.name(), and returns its full
// description. NOT_FOUND if the dataset has been deleted. UNAVAILABLE if what is staged falls short
// of description.size_bytes(), as after a crash of PostgreSQL: stage it again.
absl::StatusOr<v1::Model> AddModel(Transaction& transaction, v1::Model description,
                                   DatasetRevision trained_on, int32_t operation_id);

// A name alone is its alias "live", or else its newest version.
absl::StatusOr<v1::Model> GetModel(Database& database, const ModelName& model);

// Newest first.
absl::StatusOr<v1::ListModelsResponse> ListModels(Database& database,
                                                  const v1::ListModelsRequest& request);

// Deletes the version named, or else all of them. FAILED_PRECONDITION if one has an alias.
absl::Status DeleteModel(Database& database, const ModelName& model, const Receipt& receipt = {});

// Deletes every version that was trained on a dataset. FAILED_PRECONDITION if one has an alias.
absl::Status DeleteModelsOf(Transaction& transaction, int64_t dataset_id);

// Begins a transaction that locks a name's versions and aliases against every other change.
absl::StatusOr<Transaction> LockModel(Database& database, const std::string& name);

// The bytes that were staged for a model. The Inventory has each model's id.
absl::StatusOr<std::string> LoadArtifact(Database& database, int64_t model_id);

}  // namespace maitre::storage
