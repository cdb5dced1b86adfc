#include "storage/revisions.h"

#include "engine/records/status.h"

namespace maitre::storage {

absl::StatusOr<Transaction> BeginLoad(Database& database, DatasetRevision at, Access access) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(access));
  ASSIGN_OR_RETURN(const Rows found, transaction.Query(R"(
      SELECT 1 FROM revisions WHERE dataset_id = $1 AND revision = $2
        AND $3::bigint IN (0, (extract(epoch FROM create_time) * 1e6)::bigint))",
                                                       at.dataset_id, at.revision, at.made_at));
  if (found.empty()) {
    return absl::NotFoundError(
        absl::StrCat("the dataset has been deleted, or has no revision ", at.revision));
  }
  return transaction;
}

}  // namespace maitre::storage
