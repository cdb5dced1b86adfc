// Removing records. A removal is a revision like any other: it adds a marker that hides each
// record, and earlier revisions stay as they were.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/dataset.pb.h"
#include "maitre/v1/removal_service.pb.h"
#include "storage/datasets/record_tables.h"
#include "storage/writes/receipts.h"
#include "storage/writes/write_queue.h"

namespace maitre::storage {

enum class Origin { kImport, kLiveWrite };

// A statement that adds a marker to `batch` for each of `rows`, which is a FROM clause that gives
// current rows of the table. A RETURNING clause may be appended.
std::string InsertMarkersSql(const RecordTable& table, int64_t dataset_id, int64_t batch,
                             Origin origin, absl::string_view rows);

// The most ids that one removal or takedown may name.
inline constexpr int kMostIdsToRemove = 1000;

// The ids of a request, trimmed as they were when they were stored. INVALID_ARGUMENT if one could
// not be an id.
absl::StatusOr<std::vector<std::string>> IdsAsStored(
    const google::protobuf::RepeatedPtrField<std::string>& ids);

absl::StatusOr<v1::ImportSummary> RemoveRecords(WriteQueue& queue,
                                                const v1::RemoveRecordsRequest& request,
                                                const Receipt& receipt = {});

}  // namespace maitre::storage
