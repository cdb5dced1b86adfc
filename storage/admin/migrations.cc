#include "storage/admin/migrations.h"

#include <string>
#include <vector>

#include "base/status.h"

namespace maitre::storage {
namespace {

struct Migration {
  std::string name;
  std::string sql;
};

// In order. The first is version 1.
std::vector<Migration> Migrations() {
  return {
#include "migrations.inc"
  };
}

// Any other encoding lacks characters that reviews have, or treats text as plain bytes.
absl::Status CheckEncoding(Transaction& transaction) {
  ASSIGN_OR_RETURN(const Rows encoding, transaction.Query("SHOW server_encoding"));
  if (encoding[0].Text(0) == "UTF8") return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "the database's encoding is ", encoding[0].Text(0),
      ", and Maitre needs UTF8; make another with CREATE DATABASE NAME ENCODING 'UTF8' LOCALE 'C' "
      "TEMPLATE template0. To move what this one holds, run maitre-server with --backup FILE on "
      "it, and then with --restore FILE on the new one"));
}

}  // namespace

// It checks first, because even IF NOT EXISTS needs the right to create. It reads pg_namespace
// directly, because the session's cache may not know of a schema that was created while this
// transaction waited for a lock.
absl::Status CreateSchema(Transaction& transaction) {
  RETURN_IF_ERROR(CheckEncoding(transaction));
  ASSIGN_OR_RETURN(const Rows found,
                   transaction.Query("SELECT 1 FROM pg_namespace WHERE nspname = 'maitre'"));
  return found.empty() ? transaction.Run("CREATE SCHEMA maitre") : absl::OkStatus();
}

absl::Status Migrate(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(transaction.Run("SELECT pg_advisory_xact_lock(hashtext('maitre migrations'))"));
  RETURN_IF_ERROR(CreateSchema(transaction));
  RETURN_IF_ERROR(transaction.Run(R"(
      CREATE TABLE IF NOT EXISTS migrations (
        version integer PRIMARY KEY,
        name text NOT NULL,
        apply_time timestamptz NOT NULL DEFAULT now()))"));

  ASSIGN_OR_RETURN(const Rows newest, transaction.Query("SELECT max(version) FROM migrations"));
  const size_t applied = newest[0].Int32(0);
  const std::vector<Migration> migrations = Migrations();
  if (applied > migrations.size()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the database has schema version ", applied, ", and this maitre-server knows only up to ",
        migrations.size(), "; run a newer maitre-server"));
  }
  for (size_t i = applied; i < migrations.size(); ++i) {
    const auto& [name, sql] = migrations[i];
    RETURN_IF_ERROR(At(name, transaction.Run(sql)));
    RETURN_IF_ERROR(transaction.Run("INSERT INTO migrations VALUES ($1, $2)", i + 1, name));
  }
  return transaction.Commit();
}

}  // namespace maitre::storage
