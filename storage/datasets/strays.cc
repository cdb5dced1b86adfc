#include "storage/datasets/strays.h"

#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/datasets/record_tables.h"
#include "storage/postgres/binary_copy.h"

namespace maitre::storage {

absl::StatusOr<StrayCounts> CountStrays(Database& database, DatasetRevision at) {
  // Grouping takes one scan, where a join could be planned as a lookup for each record.
  const auto count_in = [&](const RecordTable& table) {
    return absl::Substitute(R"(
        SELECT coalesce(sum(records), 0)::bigint FROM (
          SELECT count(*) AS records FROM (
            SELECT business_id, false AS listed FROM $0 AS live
            UNION ALL SELECT business_id, true FROM $1 AS live) AS ids
          GROUP BY business_id HAVING NOT bool_or(listed)) AS strays)",
                            table.AllRowsAt(at), kBusinessTable.AllRowsAt(at));
  };
  ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database, at));
  StrayCounts counts;
  RETURN_IF_ERROR(
      CopyOut(transaction,
              absl::Substitute("SELECT ($0), ($1)", count_in(kReviewTable), count_in(kEventTable)),
              [&](CopyReader& row) { counts = {.reviews = row.Int64(), .events = row.Int64()}; }));
  return counts;
}

}  // namespace maitre::storage
