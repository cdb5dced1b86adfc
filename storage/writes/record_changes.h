#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// A record as the bytes that WriteColumns gives. Equal records have equal bytes.
using EncodedRecord = std::string;

absl::string_view KeyOf(const EncodedRecord& record);

// Some records of one table: as they are stored, and as small writes have changed them since.
class RecordChanges {
 public:
  struct Versions {
    bool changed() const { return current != stored; }

    std::optional<int64_t> stored_batch;  // Absent if the dataset lacks the record.
    EncodedRecord stored;                 // Empty in that case.
    EncodedRecord current;
  };

  // `at` must be the dataset's newest revision.
  RecordChanges(const RecordTable& table, DatasetRevision at) : table_(table), at_(at) {}

  // Reads the stored records with these keys, except those that it has read before.
  absl::Status Load(Transaction& transaction, absl::Span<const std::string> keys);

  // Empty if there is no such record. The key must have been loaded.
  const EncodedRecord& Find(absl::string_view key) const {
    return records_.find(key)->second.current;
  }

  // Sets a record, and returns whether that changed it. Its key must have been loaded.
  bool Put(const EncodedRecord& record);

  // The records that now differ from the stored ones.
  std::vector<const Versions*> Changed() const;

  // Writes the changed records as rows of a batch.
  absl::Status Store(Transaction& transaction, int64_t batch) const;

 private:
  const RecordTable& table_;
  const DatasetRevision at_;
  std::map<std::string, Versions, std::less<>> records_;
};

}  // namespace maitre::storage
