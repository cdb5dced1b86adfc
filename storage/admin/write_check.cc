#include "storage/admin/write_check.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace maitre::storage {

absl::Status CheckWriting(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(transaction.Run(R"(
      INSERT INTO maitre.write_checks VALUES (pg_backend_pid());
      DELETE FROM maitre.write_checks WHERE backend = pg_backend_pid())"));
  ASSIGN_OR_RETURN(const Rows lost, transaction.Query(R"(
      SELECT privilege, relname::text
      FROM pg_class, unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) AS privilege
      WHERE relnamespace = 'maitre'::regnamespace AND relkind IN ('r', 'p')
        AND NOT has_table_privilege(oid, privilege)
      LIMIT 1)"));
  if (!lost.empty()) {
    return absl::PermissionDeniedError(absl::StrCat("the role lacks the ", lost[0].Text(0),
                                                    " privilege on maitre.", lost[0].Text(1)));
  }
  return transaction.Commit();
}

}  // namespace maitre::storage
