// Stored evaluations. Their figures are rows of the table `measurements`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/result_service.pb.h"
#include "maitre/v1/results.pb.h"
#include "storage/paging.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Stores an evaluation. It is returned with its id and creation time, and without measurements.
absl::StatusOr<v1::Evaluation> AddEvaluation(Transaction& transaction,
                                             const v1::Evaluation& evaluation);

absl::StatusOr<v1::Evaluation> GetEvaluation(Database& database, int32_t id);

// Adds the measurements that are stored under evaluation.id(). A deleted evaluation has none.
absl::Status ReadMeasurements(Transaction& transaction, v1::Evaluation& evaluation);

// The id of the newest evaluation that has candidates of both names, if there is one.
absl::StatusOr<std::optional<int32_t>> FindComparison(Database& database, const std::string& one,
                                                      const std::string& other);

// Newest first, without their measurements.
absl::StatusOr<v1::ListEvaluationsResponse> ListEvaluations(
    Database& database, const v1::ListEvaluationsRequest& request);

absl::Status DeleteEvaluation(Database& database, int32_t id);

}  // namespace maitre::storage
