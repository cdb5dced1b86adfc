#include "server/operations/retrain.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "engine/presets.h"
#include "engine/retraining/check.h"
#include "storage/models/inventory.h"
#include "storage/models/models.h"

namespace maitre {
namespace {

using google::protobuf::util::MessageDifferencer;

// The share of the progress bar that the check gets. It trains twice, on most of the data.
constexpr double kCheckShare = 0.66;

// Two datasets with different names count as versions of one if they share most of their
// businesses. That happens when each night's export is imported under a new name.
bool SharesMostBusinesses(const Snapshot& live, const Snapshot& fresh) {
  const size_t shared = std::ranges::count_if(live.businesses(), [&](const v1::Business& each) {
    return fresh.Find(each.business_id()).has_value();
  });
  return 2 * shared > live.businesses().size();
}

absl::StatusOr<Check> CheckAgainst(const Registry& registry, const v1::TrainRequest& request,
                                   const Snapshot& snapshot, const LiveVersion& live,
                                   const Progress& progress) {
  v1::TrainRequest again = request;
  again.set_seed(live.model.seed());
  *again.mutable_candidate()->mutable_recipe() = live.model.recipe();
  const std::string name = absl::StrCat(live.model.name(), "@", live.model.version());
  absl::StatusOr<v1::Candidate> resolved = Resolve(registry, request.task(), again.candidate());
  RETURN_IF_ERROR(At("the recipe of " + name, resolved.status()));
  *again.mutable_candidate() = *std::move(resolved);

  const bool own_data = live.data && (live.model.dataset() == request.dataset() ||
                                      SharesMostBusinesses(*live.data, snapshot));
  const CheckInput input = {.registry = registry,
                            .live = {again, own_data ? *live.data : snapshot},
                            .fresh = {request, snapshot},
                            .live_artifact = live.artifact,
                            .is_routine = MessageDifferencer::Equals(again.candidate().recipe(),
                                                                     request.candidate().recipe()),
                            .progress = Progress([&](absl::string_view, double fraction) {
                              progress.Report("checking against the live version", fraction);
                            })};
  ASSIGN_OR_RETURN(Check check,
                   request.task() == v1::HOURS ? CheckHours(input) : CheckTaste(input));
  if (check.evaluation) {
    const std::string data =
        own_data ? absl::StrCat("its own data without a test part of ", live.model.dataset(),
                                " revision ", live.model.revision())
                 : "the new version's data without a test part";
    check.evaluation->set_protocol(absl::StrCat("The check of a retraining against ", name,
                                                ": each version's recipe learned again from ", data,
                                                ". ", check.evaluation->protocol()));
  }
  return check;
}

}  // namespace

absl::StatusOr<std::optional<LiveVersion>> LiveVersion::Load(
    storage::Database& database, const storage::Assignment& assignment) {
  const v1::TrainRequest& request = assignment.request.train();
  const storage::ModelName name = {request.name(), request.live_version()};
  ASSIGN_OR_RETURN(const auto inventory, storage::Inventory::Read(database));
  const storage::Inventory::Model* stored = inventory.Find(name);
  if (stored == nullptr) return std::optional<LiveVersion>();

  LiveVersion live;
  ASSIGN_OR_RETURN(live.model, storage::GetModel(database, name));
  const storage::DatasetRevision at = {live.model.dataset_id(), live.model.revision()};
  if (at == assignment.data) return std::optional(std::move(live));
  const bool of_tastes = request.task() == v1::TASTE;
  absl::StatusOr<Snapshot> data =
      of_tastes ? storage::LoadSnapshot(database, at) : storage::LoadReviews(database, at);
  if (!absl::IsNotFound(data.status())) {
    ASSIGN_OR_RETURN(live.data, std::move(data));
  }
  if (!of_tastes) return std::optional(std::move(live));
  absl::StatusOr<std::string> artifact = storage::LoadArtifact(database, stored->id);
  if (!absl::IsDataLoss(artifact.status())) {
    ASSIGN_OR_RETURN(live.artifact, std::move(artifact));
  }
  return std::optional(std::move(live));
}

absl::StatusOr<std::optional<v1::Model>> FindSameVersion(storage::Database& database,
                                                         const Registry& registry,
                                                         const storage::Assignment& assignment) {
  const v1::TrainRequest& request = assignment.request.train();
  const absl::StatusOr<v1::Model> live = storage::GetModel(database, {request.name()});
  if (absl::IsNotFound(live.status())) return std::optional<v1::Model>();
  RETURN_IF_ERROR(live.status());
  ASSIGN_OR_RETURN(const Recipe recipe, RecipeOf(registry, request.task(), request.candidate()));
  const std::map<std::string, std::string> plugins(live->plugins().begin(), live->plugins().end());
  const bool same = live->dataset_id() == assignment.data.dataset_id &&
                    live->revision() == assignment.data.revision &&
                    live->seed() == request.seed() && plugins == recipe.Plugins() &&
                    MessageDifferencer::Equals(live->recipe(), recipe.ToProto());
  return same ? std::optional(*live) : std::nullopt;
}

absl::StatusOr<storage::Retrained> Retrain(const Registry& registry,
                                           const v1::TrainRequest& request, Snapshot snapshot,
                                           std::optional<LiveVersion> live,
                                           const Progress& progress) {
  const double share = live ? kCheckShare : 0;
  Check check = {.reason = "there was no version to check it against"};
  if (live) {
    ASSIGN_OR_RETURN(check,
                     CheckAgainst(registry, request, snapshot, *live, progress.Part(0, share)));
    live.reset();
  }
  ASSIGN_OR_RETURN(TrainedModel model,
                   Train(registry, request, std::move(snapshot), progress.Part(share, 1)));
  return storage::Retrained{.description = std::move(model.description),
                            .artifact = std::move(model.artifact),
                            .live_version = request.live_version(),
                            .passed = !check.failed,
                            .reason = std::move(check.reason),
                            .evaluation = std::move(check.evaluation)};
}

}  // namespace maitre
