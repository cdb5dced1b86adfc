#include "storage/models/aliases.h"

#include "base/status.h"
#include "google/protobuf/empty.pb.h"
#include "storage/models/models.h"

namespace maitre::storage {
namespace {

constexpr char kOfAlias[] = "alias = $2 AND model_id IN (SELECT id FROM models WHERE name = $1)";

// If a name lacks the alias "live", this starts that alias's history with every version so far.
absl::Status StartLiveHistory(Transaction& transaction, const std::string& model) {
  return transaction.Run(
      absl::StrCat("INSERT INTO promotions (alias, model_id, create_time) "
                   "SELECT $2, id, create_time FROM models WHERE name = $1 AND NOT EXISTS "
                   "(SELECT 1 FROM promotions WHERE ",
                   kOfAlias, ") ORDER BY version"),
      model, kLiveAlias);
}

// An alias that is locked against other moves. A version is zero if the history has none.
struct HeldAlias {
  static absl::StatusOr<HeldAlias> Take(Database& database, const Alias& alias) {
    ASSIGN_OR_RETURN(Transaction transaction, LockModel(database, alias.model));
    if (alias.name == kLiveAlias) RETURN_IF_ERROR(StartLiveHistory(transaction, alias.model));
    ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
        SELECT max(version) FILTER (WHERE place = 1), max(version) FILTER (WHERE place = 2),
               max(promotion) FILTER (WHERE place = 2)
        FROM alias_history WHERE name = $1 AND alias = $2)",
                                                        alias.model, alias.name));
    return HeldAlias{std::move(transaction), alias, rows[0].Int32(0), rows[0].Int32(1),
                     rows[0].Int64(2)};
  }

  absl::StatusOr<v1::AliasMove> PointAt(int32_t version) {
    RETURN_IF_ERROR(PointAlias(transaction, alias, version));
    v1::AliasMove move;
    move.set_name(alias.model);
    move.set_alias(alias.name);
    move.set_version(version);
    move.set_previous_version(current);
    return move;
  }

  Transaction transaction;
  Alias alias;
  int32_t current;
  int32_t previous;
  int64_t previous_promotion;
};

}  // namespace

absl::Status Alias::Conflict(int32_t current) const {
  return absl::AbortedError(absl::StrCat(
      model, "@", name, " is not where this call expected it: it points at ",
      current == 0 ? "nothing" : absl::StrCat("version ", current), "; nothing was changed"));
}

absl::StatusOr<v1::AliasMove> Promote(Database& database, const Alias& alias, int32_t version,
                                      std::optional<int32_t> from,
                                      const std::optional<v1::AliasMove::Comparison>& comparison,
                                      const Receipt& receipt) {
  ASSIGN_OR_RETURN(HeldAlias held, HeldAlias::Take(database, alias));
  if (from && *from != held.current) return alias.Conflict(held.current);
  ASSIGN_OR_RETURN(v1::AliasMove move, held.PointAt(version));
  if (comparison) *move.mutable_comparison() = *comparison;
  RETURN_IF_ERROR(CommitWithAnswer(held.transaction, receipt, move));
  return move;
}

absl::StatusOr<int32_t> HoldLiveVersion(Transaction& transaction, const std::string& model) {
  // The update changes nothing, but locks the row. A new name has none yet to lock.
  RETURN_IF_ERROR(transaction.Run(R"(
      INSERT INTO model_names VALUES ($1, 0)
      ON CONFLICT (name) DO UPDATE SET last_version = model_names.last_version)",
                                  model));
  RETURN_IF_ERROR(StartLiveHistory(transaction, model));
  ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query(
          "SELECT max(version) FROM alias_history WHERE name = $1 AND alias = $2 AND place = 1",
          model, kLiveAlias));
  return rows[0].Int32(0);
}

absl::Status PointAlias(Transaction& transaction, const Alias& alias, int32_t version) {
  ASSIGN_OR_RETURN(const Rows added, transaction.Query(R"(
      INSERT INTO promotions (alias, model_id)
      SELECT $2, id FROM models WHERE name = $1 AND version = $3 RETURNING id)",
                                                       alias.model, alias.name, version));
  if (added.empty()) return ModelName{alias.model, version}.NotFound();
  return transaction.Announce();
}

absl::StatusOr<v1::AliasMove> RollBack(Database& database, const Alias& alias, int32_t from,
                                       int32_t to, const Receipt& receipt) {
  ASSIGN_OR_RETURN(HeldAlias held, HeldAlias::Take(database, alias));
  if (held.current != from || held.previous != to) return alias.Conflict(held.current);
  RETURN_IF_ERROR(
      held.transaction.Run(absl::StrCat("DELETE FROM promotions WHERE id >= $3 AND ", kOfAlias),
                           alias.model, alias.name, held.previous_promotion));
  ASSIGN_OR_RETURN(v1::AliasMove move, held.PointAt(to));
  RETURN_IF_ERROR(CommitWithAnswer(held.transaction, receipt, move));
  return move;
}

absl::Status DeleteAlias(Database& database, const Alias& alias, const Receipt& receipt) {
  ASSIGN_OR_RETURN(Transaction transaction, LockModel(database, alias.model));
  ASSIGN_OR_RETURN(
      const Rows deleted,
      transaction.Query(absl::StrCat("DELETE FROM promotions WHERE ", kOfAlias, " RETURNING id"),
                        alias.model, alias.name));
  if (deleted.empty()) return ModelName{.name = alias.model, .alias = alias.name}.NotFound();
  RETURN_IF_ERROR(transaction.Announce());
  return CommitWithAnswer(transaction, receipt, google::protobuf::Empty());
}

absl::StatusOr<v1::PruneModelResponse> Prune(Database& database,
                                             const v1::PruneModelRequest& request, int32_t serving,
                                             absl::Duration keep_for, const Receipt& receipt) {
  ASSIGN_OR_RETURN(Transaction transaction, LockModel(database, request.name()));
  // A retraining names the version that it is checked against, and an evaluation its candidates.
  ASSIGN_OR_RETURN(const Rows old, transaction.Query(R"(
      SELECT id, version, description ->> 'sizeBytes',
             id IN (SELECT model_id FROM alias_history WHERE name = $1 AND place <= 2)
             OR followed_at > clock_timestamp() - $3 * interval '1s' OR EXISTS (
               SELECT FROM operations WHERE end_time IS NULL AND (
                 request -> 'train' @> jsonb_build_object('name', name, 'liveVersion', version)
                 OR request #> '{evaluate,candidates}'
                    @> jsonb_build_array(jsonb_build_object('model', name || '@' || version))))
      FROM (SELECT *, lead(create_time) OVER (ORDER BY version) AS followed_at
            FROM models WHERE name = $1 ORDER BY version DESC OFFSET $2) AS older
      ORDER BY version)",
                                                     request.name(), request.keep(),
                                                     absl::ToDoubleSeconds(keep_for)));
  v1::PruneModelResponse response;
  response.set_name(request.name());
  response.set_dry_run(request.dry_run());
  for (const Row& row : old) {
    if (row.Bool(3) || row.Int32(1) == serving) {
      response.add_spared_versions(row.Int32(1));
      continue;
    }
    response.add_deleted_versions(row.Int32(1));
    response.set_freed_bytes(response.freed_bytes() + row.Int64(2));
    if (request.dry_run()) continue;
    RETURN_IF_ERROR(transaction.Run("DELETE FROM models WHERE id = $1", row.Int64(0)));
  }
  if (!request.dry_run()) RETURN_IF_ERROR(transaction.Announce());
  RETURN_IF_ERROR(CommitWithAnswer(transaction, receipt, response));
  return response;
}

}  // namespace maitre::storage
