#include "storage/writes/verdicts.h"

#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/datasets/record_tables.h"

namespace maitre::storage {

std::string ChangeableFieldsSql(int64_t dataset_id) {
  constexpr int kVerdict = 1 << v1::Business::kVerdictFieldNumber;
  constexpr int kHours =
      1 << v1::Business::kHoursFieldNumber | 1 << v1::Business::kUnknownDaysFieldNumber;
  constexpr int kClosed = 1 << v1::Business::kClosedForGoodFieldNumber;
  return absl::Substitute(R"(
      (incoming.given | $1)
      & ~CASE WHEN known.verdict IS NULL OR known.verdict = '' THEN 0
              WHEN (incoming.hours, incoming.unknown_days, incoming.never_open)
                 = (known.hours, known.unknown_days, known.never_open) THEN $1
              WHEN incoming.hours = '{}' AND NOT incoming.never_open
                OR (incoming.hours, incoming.never_open) IN (
                  SELECT hours, never_open FROM $0 WHERE business_id = incoming.business_id) THEN $2
              ELSE 0 END
      & ~CASE WHEN known.verdict = 'CLOSED_FOR_GOOD' THEN $3 ELSE 0 END)",
                          kBusinessTable.NameIn(dataset_id), kVerdict, kHours | kVerdict,
                          kClosed | kVerdict);
}

absl::StatusOr<int32_t> CountEndedVerdicts(Transaction& transaction, int64_t dataset_id,
                                           int64_t batch) {
  ASSIGN_OR_RETURN(const Rows ended,
                   transaction.Query(absl::Substitute(R"(
      SELECT count(*) FROM $0 AS newer
      WHERE batch = $1 AND ordinal > 0 AND replaces IS NOT NULL AND verdict = '' AND (
        SELECT verdict FROM $0 WHERE business_id = newer.business_id AND batch = newer.replaces
      ) <> '')",
                                                      kBusinessTable.NameIn(dataset_id), batch)));
  return ended[0].Int32(0);
}

}  // namespace maitre::storage
