#include "storage/retention/policy.h"

#include <algorithm>

#include "base/status.h"

namespace maitre::storage {
namespace {

// Far longer than the slowest call that reads one revision, an export of millions of reviews.
constexpr absl::Duration kDefaultKeepFor = absl::Hours(1);
constexpr absl::Duration kLongestKeepFor = absl::Hours(24 * 36'500);

absl::StatusOr<std::vector<std::string>> NamesOver(Database& database, const std::string& query,
                                                   int32_t count) {
  std::vector<std::string> names;
  if (count == 0) return names;
  ASSIGN_OR_RETURN(const Rows rows, database.Read(query, count));
  for (const Row& row : rows) names.push_back(row.Text(0));
  return names;
}

}  // namespace

absl::StatusOr<v1::RetentionPolicy> CompletePolicy(v1::RetentionPolicy policy) {
  const auto [least, most] =
      std::minmax({policy.revisions(), policy.versions(), policy.operations()});
  if (least < 0) return absl::InvalidArgumentError("a count in a policy cannot be negative");
  if (KeepFor(policy) < absl::ZeroDuration() || KeepFor(policy) > kLongestKeepFor)
    return absl::InvalidArgumentError("keep_for runs from 0 to 36,500 days");
  if (most == 0 && policy.has_keep_for()) {
    return absl::InvalidArgumentError(
        "keep_for prunes nothing by itself; also say how many revisions, versions or operations "
        "to keep, such as 1");
  }
  if (most == 0) return v1::RetentionPolicy();
  const absl::Duration keep_for = policy.has_keep_for() ? KeepFor(policy) : kDefaultKeepFor;
  policy.mutable_keep_for()->Clear();
  policy.mutable_keep_for()->set_seconds(absl::ToInt64Seconds(keep_for));
  return policy;
}

absl::Duration KeepFor(const v1::RetentionPolicy& policy) {
  return absl::Seconds(policy.keep_for().seconds());
}

absl::StatusOr<v1::RetentionPolicy> GetPolicy(Database& database) {
  ASSIGN_OR_RETURN(const Rows rows, database.Read("SELECT policy FROM retention"));
  v1::RetentionPolicy policy;
  if (!rows.empty()) RETURN_IF_ERROR(rows[0].Json(0, policy));
  return policy;
}

absl::StatusOr<v1::RetentionPolicy> SetPolicy(Database& database,
                                              const v1::RetentionPolicy& policy) {
  ASSIGN_OR_RETURN(v1::RetentionPolicy complete, CompletePolicy(policy));
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(transaction.Run(R"(
      INSERT INTO retention (policy) VALUES ($1)
      ON CONFLICT (only_row) DO UPDATE SET policy = excluded.policy)",
                                  complete));
  RETURN_IF_ERROR(transaction.Commit());
  return complete;
}

absl::StatusOr<std::vector<std::string>> ModelsToPrune(Database& database,
                                                       const v1::RetentionPolicy& policy) {
  return NamesOver(database,
                   "SELECT name FROM models GROUP BY name HAVING count(*) > $1 ORDER BY name",
                   policy.versions());
}

absl::StatusOr<std::vector<std::string>> DatasetsToPrune(Database& database,
                                                         const v1::RetentionPolicy& policy) {
  return NamesOver(database, R"(
      SELECT name FROM datasets WHERE unswept_prunings > 0 OR EXISTS (
        SELECT FROM revisions
        WHERE dataset_id = id AND NOT pruned AND revision <= datasets.revision - $1)
      ORDER BY name)",
                   policy.revisions());
}

absl::StatusOr<int32_t> PruneOperations(Database& database, const v1::RetentionPolicy& policy,
                                        bool dry_run) {
  if (policy.operations() == 0) return 0;
  constexpr absl::string_view kOld = R"(
      WITH old AS (
        SELECT id FROM (SELECT id, end_time FROM operations WHERE end_time IS NOT NULL
                        ORDER BY id DESC OFFSET $1) AS older
        WHERE end_time <= now() - $2 * interval '1s'))";
  constexpr absl::string_view kDelete = R"(,
      deleted AS (DELETE FROM operations WHERE id IN (SELECT id FROM old) RETURNING result),
      checks AS (DELETE FROM evaluations WHERE id IN (
        SELECT (result #>> '{retraining,evaluationId}')::integer FROM deleted))
      SELECT count(*) FROM deleted)";
  ASSIGN_OR_RETURN(Transaction transaction,
                   database.Begin(dry_run ? Access::kRead : Access::kWrite));
  ASSIGN_OR_RETURN(
      const Rows count,
      transaction.Query(absl::StrCat(kOld, dry_run ? " SELECT count(*) FROM old" : kDelete),
                        policy.operations(), absl::ToDoubleSeconds(KeepFor(policy))));
  RETURN_IF_ERROR(transaction.Commit());
  return count[0].Int32(0);
}

}  // namespace maitre::storage
