#include "server/serving/promotion.h"

#include <optional>
#include <string>

#include "absl/strings/substitute.h"
#include "base/status.h"
#include "server/serving/comparison.h"
#include "storage/evaluations/evaluations.h"
#include "storage/models/aliases.h"
#include "storage/names.h"

namespace maitre {
namespace {

using storage::Inventory;
using storage::ModelName;

ModelName NameOf(const storage::Alias& alias) { return {.name = alias.model, .alias = alias.name}; }

// Where the alias points, and where it pointed before.
absl::Span<const Inventory::Model> HistoryOf(const Inventory& inventory,
                                             const storage::Alias& alias) {
  return inventory.History(alias.name == storage::kLiveAlias ? alias.model
                                                             : NameOf(alias).ToString());
}

// Fails an outdated call early, before a model is loaded. The check is repeated as the alias moves.
absl::Status CheckFrom(const storage::Alias& alias, absl::Span<const Inventory::Model> history,
                       int32_t from) {
  const int32_t current = history.empty() ? 0 : history.front().version;
  return from == 0 || from == current ? absl::OkStatus() : alias.Conflict(current);
}

absl::StatusOr<v1::AliasMove::Comparison> CompareStored(
    storage::Database& database, const Inventory::Model& challenger, const Inventory::Model& holder,
    const v1::PromoteModelRequest::Condition& condition) {
  std::optional<int32_t> id = condition.evaluation_id();
  if (id == 0) {
    ASSIGN_OR_RETURN(id,
                     storage::FindComparison(database, challenger.Reference(), holder.Reference()));
  }
  if (!id) {
    return absl::FailedPreconditionError(absl::Substitute(
        "no evaluation compares $0 with $1. Make one with: maitre evaluate $2 --dataset $3 --model "
        "$1 --model $0",
        challenger.Reference(), holder.Reference(), DefaultModelName(challenger.task),
        challenger.dataset));
  }
  ASSIGN_OR_RETURN(const v1::Evaluation evaluation, storage::GetEvaluation(database, *id));
  ASSIGN_OR_RETURN(const v1::Model one,
                   storage::GetModel(database, {challenger.name, challenger.version}));
  ASSIGN_OR_RETURN(const v1::Model other,
                   storage::GetModel(database, {holder.name, holder.version}));
  return CheckBetter(evaluation, one, other, condition.metric());
}

}  // namespace

absl::StatusOr<v1::AliasMove> PromoteModel(storage::Database& database, LoadedModels& models,
                                           const v1::PromoteModelRequest& request,
                                           const storage::Receipt& receipt) {
  ASSIGN_OR_RETURN(const ModelName name, ModelName::Parse(request.name()));
  if (!name.version && !name.alias) {
    return absl::InvalidArgumentError(
        absl::StrCat("name the version to promote, as in ", name.name, "@2"));
  }
  const storage::Alias alias = {name.name,
                                request.alias().empty() ? storage::kLiveAlias : request.alias()};
  RETURN_IF_ERROR(storage::CheckAlias(alias.name));
  ASSIGN_OR_RETURN(const Inventory inventory, Inventory::Read(database));
  const Inventory::Model* model = inventory.Find(name);
  if (model == nullptr) return name.NotFound();

  const absl::Span<const Inventory::Model> history = HistoryOf(inventory, alias);
  RETURN_IF_ERROR(CheckFrom(alias, history, request.from_version()));
  std::optional<int32_t> from;
  if (request.from_version() != 0) from = request.from_version();
  std::optional<v1::AliasMove::Comparison> comparison;
  if (request.has_if_better()) {
    const bool in_place = !history.empty() && history.front().id == model->id;
    if (history.empty() || (in_place && inventory.Find(NameOf(alias)) == nullptr)) {
      return absl::FailedPreconditionError(absl::Substitute(
          "$0 has no alias \"$1\" yet, so there is nothing to beat; first promote the version to "
          "compare with",
          alias.model, alias.name));
    }
    from = history.front().version;
    if (!in_place) {
      ASSIGN_OR_RETURN(comparison,
                       CompareStored(database, *model, history.front(), request.if_better()));
    }
  }
  RETURN_IF_ERROR(At("nothing was promoted", models.Verify(inventory, *model)));
  return storage::Promote(database, alias, model->version, from, comparison, receipt);
}

absl::StatusOr<v1::AliasMove> RollBackModel(storage::Database& database, LoadedModels& models,
                                            const v1::RollBackModelRequest& request,
                                            const storage::Receipt& receipt) {
  ASSIGN_OR_RETURN(const ModelName name, ModelName::Parse(request.name()));
  if (name.version) {
    return absl::InvalidArgumentError(
        "a rollback takes NAME or NAME@ALIAS; to go to a given version, promote it");
  }
  const storage::Alias alias = {name.name, name.alias.value_or(storage::kLiveAlias)};
  ASSIGN_OR_RETURN(const Inventory inventory, Inventory::Read(database));
  const absl::Span<const Inventory::Model> history = HistoryOf(inventory, alias);
  if (history.empty()) return name.NotFound();
  RETURN_IF_ERROR(CheckFrom(alias, history, request.from_version()));
  if (history.size() == 1) {
    return absl::FailedPreconditionError(
        absl::StrCat(name.ToString(), " is at version ", history[0].version,
                     ", and no version before that is left in its history; promote one instead"));
  }
  RETURN_IF_ERROR(At("nothing was rolled back", models.Verify(inventory, history[1])));
  return storage::RollBack(database, alias, history[0].version, history[1].version, receipt);
}

absl::Status DeleteAlias(storage::Database& database, const v1::DeleteAliasRequest& request,
                         const storage::Receipt& receipt) {
  ASSIGN_OR_RETURN(const ModelName name, ModelName::Parse(request.name()));
  if (!name.alias) {
    return absl::InvalidArgumentError(
        absl::StrCat("name the alias to remove, as in ", name.name, "@live"));
  }
  return storage::DeleteAlias(database, {name.name, *name.alias}, receipt);
}

absl::StatusOr<v1::PruneModelResponse> PruneModel(storage::Database& database, LoadedModels& models,
                                                  const v1::PruneModelRequest& request,
                                                  const storage::Receipt& receipt,
                                                  absl::Duration keep_for) {
  RETURN_IF_ERROR(storage::CheckName("model", request.name()));
  if (request.keep() < 1) return absl::InvalidArgumentError("keep at least 1 version");
  ASSIGN_OR_RETURN(const v1::Model model, storage::GetModel(database, {request.name()}));
  // The newest versions may all be damaged, and an old one the last that works.
  RETURN_IF_ERROR(models.Refresh());
  const absl::StatusOr<Pin> serving = models.Choose({model.task(), request.name()});
  if (IsTransient(serving.status())) return serving.status();
  return storage::Prune(database, request, serving.ok() ? serving->provenance.model_version() : 0,
                        keep_for, receipt);
}

}  // namespace maitre
