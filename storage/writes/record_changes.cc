#include "storage/writes/record_changes.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/postgres/binary_copy.h"

namespace maitre::storage {

absl::string_view KeyOf(const EncodedRecord& record) { return CopyReader(record).Text(); }

absl::Status RecordChanges::Load(Transaction& transaction, absl::Span<const std::string> keys) {
  std::vector<std::string> unread;
  for (const std::string& key : keys) {
    // PostgreSQL would refuse a NUL, and no stored key has one.
    if (records_.try_emplace(key).second && !absl::StrContains(key, '\0')) unread.push_back(key);
  }
  if (unread.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string wanted, PassToCopy(transaction, unread));
  const std::string query =
      absl::Substitute(R"(
      SELECT batch, $0 FROM unnest($1) AS wanted (id),
      LATERAL (SELECT * FROM $2 AS live WHERE $3 = wanted.id LIMIT 1) AS found)",
                       absl::StrJoin(table_.columns, ", "), wanted, table_.RowsAt(at_), table_.key);
  return CopyOut(transaction, query, [&](CopyReader& row) {
    const int64_t batch = row.Int64();
    const EncodedRecord record(row.rest());
    records_.find(KeyOf(record))->second = {batch, record, record};
  });
}

bool RecordChanges::Put(const EncodedRecord& record) {
  return std::exchange(records_.find(KeyOf(record))->second.current, record) != record;
}

std::vector<const RecordChanges::Versions*> RecordChanges::Changed() const {
  std::vector<const Versions*> changed;
  for (const auto& [key, versions] : records_) {
    if (versions.changed()) changed.push_back(&versions);
  }
  return changed;
}

absl::Status RecordChanges::Store(Transaction& transaction, int64_t batch) const {
  CopyWriter rows;
  for (int64_t ordinal = 0; const Versions* versions : Changed()) {
    rows.BeginRow(static_cast<int16_t>(4 + table_.columns.size()));
    rows.Int64(batch);
    rows.Int64(++ordinal);
    rows.Int64(versions->stored_batch);
    rows.Bool(true);
    rows.Append(versions->current);
  }
  if (rows.bytes().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(CopyIn copy,
                   CopyIn::Begin(transaction,
                                 absl::StrCat(table_.NameIn(at_.dataset_id),
                                              " (batch, ordinal, replaces, written_live, ",
                                              absl::StrJoin(table_.columns, ", "), ")"),
                                 CopyIn::kExistingTable));
  RETURN_IF_ERROR(copy.Send(rows.bytes()));
  return std::move(copy).Finish();
}

}  // namespace maitre::storage
