#include "server/serving/stored_models.h"

#include <malloc.h>

#include <algorithm>
#include <map>
#include <new>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "server/serving/tight_heap.h"
#include "storage/datasets/datasets.h"
#include "storage/models/models.h"
#include "storage/postgres/interruption.h"

namespace maitre {
namespace {

using storage::Inventory;

// A recommender's memory beside its artifact, as measured on real reviews and rounded up.
constexpr int64_t kBytesPerBusiness = 1024;
constexpr int64_t kBytesPerReview = 48;

constexpr char kTrialText[] = "We had a good dinner here on Friday at 7 pm.";

// A first answer shows that the plugins can use their state, and builds what they make lazily.
absl::Status WarmUp(const HoursModel& model) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  builder.Add(Review{.key = "0", .text = kTrialText});
  return model.Predict(std::move(builder).Build()).status();
}

absl::Status WarmUp(const Recommender& recommender) {
  v1::RecommendRequest request;
  ASSIGN_OR_RETURN(const v1::RecommendResponse popular, recommender.Recommend(request));
  if (popular.recommendations().empty()) return absl::OkStatus();
  v1::Review& review = *request.add_reviews();
  review.set_business_id(popular.recommendations(0).business_id());
  review.set_stars(kLikeStars);
  return recommender.Recommend(request).status();
}

// Applies the changes since an earlier revision. Returns null if they cannot be listed.
absl::StatusOr<std::unique_ptr<const Recommender>> Update(storage::Database& database,
                                                          const LoadedModel& earlier,
                                                          storage::DatasetRevision data) {
  ASSIGN_OR_RETURN(const std::optional<std::vector<std::string>> ids,
                   storage::ChangedBusinesses(database, earlier.data, data));
  if (!ids) return nullptr;
  ASSIGN_OR_RETURN(const Snapshot changes, storage::LoadWithEvents(database, data, *ids));
  ASSIGN_OR_RETURN(auto updated, earlier.recommender->Updated(changes));
  if (changes.businesses().size() == ids->size()) return updated;
  // To a recommender, a business that has been removed is one that is no longer a restaurant.
  Snapshot::Builder removed;
  for (const std::string& id : *ids) {
    if (changes.Find(id)) continue;
    v1::Business business;
    business.set_business_id(id);
    business.set_is_restaurant(false);
    removed.Add(std::move(business));
  }
  return updated->Updated(std::move(removed).Build());
}

absl::Status Fill(storage::Database& database, const Registry& registry, const LoadedModel* earlier,
                  LoadedModel& loaded) try {
  if (earlier != nullptr) {
    ASSIGN_OR_RETURN(loaded.recommender, Update(database, *earlier, loaded.data));
    if (loaded.recommender) {
      earlier->updated = true;
      return absl::OkStatus();
    }
  }
  ASSIGN_OR_RETURN(const std::string artifact, storage::LoadArtifact(database, loaded.stored.id));
  if (loaded.stored.task == v1::HOURS) {
    ASSIGN_OR_RETURN(loaded.hours, HoursModel::Load(registry, artifact));
    return WarmUp(*loaded.hours);
  }
  ASSIGN_OR_RETURN(const Snapshot ratings, storage::LoadRatings(database, loaded.data));
  ASSIGN_OR_RETURN(const auto bare, Recommender::Load(registry, artifact, ratings));
  ASSIGN_OR_RETURN(const Snapshot newer,
                   storage::LoadWithEvents(database, loaded.data, bare->NewRestaurants()));
  ASSIGN_OR_RETURN(loaded.recommender, bare->Updated(newer));
  return WarmUp(*loaded.recommender);
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError(absl::StrCat("the server is ", kOutOfMemory));
} catch (const std::system_error& error) {
  if (error.code() != std::errc::resource_unavailable_try_again) throw;
  return absl::ResourceExhaustedError(
      absl::StrCat("no thread can start; the server may be ", kOutOfMemory));
}

// Adds to a failure the plugins that are missing, or whose version has changed since training.
absl::Status AddPluginHints(const absl::Status& failure, const v1::Model& model,
                            const Registry& registry) {
  std::map<std::string, std::string> loaded;
  for (const v1::Component& each : registry.Describe())
    loaded[each.plugin()] = each.plugin_version();
  std::vector<std::string> others;
  for (const auto& [name, version] : std::map(model.plugins().begin(), model.plugins().end())) {
    const std::string needed = absl::StrCat("the plugin \"", name, "\" (version ", version, ")");
    if (!loaded.contains(name)) {
      return absl::FailedPreconditionError(
          absl::StrCat("it needs ", needed,
                       ", which this server lacks; put it in a --plugins folder, and see `maitre "
                       "plugins` for files that were refused"));
    }
    if (loaded[name] != version) {
      others.push_back(absl::StrCat(needed, ", and this server has version ", loaded[name]));
    }
  }
  if (others.empty()) return failure;
  return At("it was trained with " + absl::StrJoin(others, "; "), failure);
}

}  // namespace

absl::StatusOr<Inventory> StoredModels::ReadInventory() {
  const storage::Interruption none;
  return Inventory::Read(database_);
}

absl::StatusOr<LoadedModel::Handle> StoredModels::Load(const ModelToLoad& wanted,
                                                       const Registry& plugins) {
  const TightHeap tight;
  const storage::Interruption none;
  const auto& [model, dataset, earlier] = wanted;
  auto loaded = std::make_shared<LoadedModel>();
  loaded->stored = model;
  loaded->data = dataset.newest;
  loaded->bytes = model.size_bytes;
  if (model.task == v1::TASTE) {
    loaded->bytes += dataset.business_count * kBytesPerBusiness +
                     (dataset.review_count + dataset.event_count) * kBytesPerReview;
  }
  absl::Status status = Fill(database_, plugins, earlier.get(), *loaded);
  if (!earlier || !earlier->updated) needs_trim_ = true;
  if (status.ok()) return loaded;
  if (absl::IsFailedPrecondition(status)) {
    ASSIGN_OR_RETURN(const v1::Model description,
                     storage::GetModel(database_, {model.name, model.version}));
    status = AddPluginHints(status, description, plugins);
  }
  return At(model.Reference(), status);
}

void StoredModels::Free(std::vector<LoadedModel::Handle> models) {
  const TightHeap tight;
  const bool frees_much =
      std::ranges::any_of(models, [](const auto& model) { return !model->updated; });
  models.clear();
  // glibc would keep the freed pages. Trimming locks each arena, so it does not follow every write.
  if (needs_trim_.exchange(false) || frees_much) malloc_trim(0);
}

}  // namespace maitre
