// Writes of a few whole records, such as one review or one verdict. Any number of them are stored
// with the same few statements, and share a commit and a revision.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/records/record_sink.h"
#include "maitre/v1/dataset.pb.h"
#include "storage/postgres/database.h"
#include "storage/writes/receipts.h"

namespace maitre::storage {

// A business's id and a user's.
using Visit = std::pair<std::string, std::string>;

// The part of a dataset that small writes have asked to see, as the writes before them left it.
struct StoredRecords {
  int64_t now = 0;  // In Unix seconds.
  // By id. One that the dataset lacks is absent.
  absl::flat_hash_map<std::string, v1::Business> businesses;
  // The dates of each visit's reviews that are dated `now` or later, by their keys.
  absl::flat_hash_map<Visit, absl::flat_hash_map<std::string, int64_t>> latest_reviews;
};

struct SmallWrite {
  std::string dataset;
  Receipt receipt;
  // What `make_records` needs to see.
  std::vector<std::string> business_ids;
  std::vector<Visit> visits;
  // Puts whole records into the sink, and returns the start of the summary. It runs in the
  // dataset's turn, on any thread. If it fails, none of this write is stored.
  std::function<absl::StatusOr<v1::ImportSummary>(const StoredRecords&, RecordSink&)> make_records;
};

// Stores writes to one dataset in their order, commits, and returns the outcome of each. Records
// replace stored ones as in an import. The transaction must have the dataset's turn, and no request
// id may occur twice.
absl::StatusOr<std::vector<absl::StatusOr<v1::ImportSummary>>> CommitTogether(
    Transaction& transaction, absl::Span<const SmallWrite* const> writes);

}  // namespace maitre::storage
