#include "server/serving/loaded_models.h"

#include <malloc.h>

#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "engine/records/status.h"
#include "server/log.h"
#include "server/operations/capacity.h"
#include "server/serving/tight_heap.h"
#include "storage/interruption.h"
#include "storage/names.h"

namespace maitre {
namespace {

using storage::Inventory;

// Operations may take three quarters of the memory, and the server needs some for its other work.
int64_t DefaultBudget() { return Capacity::OfMachine().WithinControlGroups().memory_bytes / 5; }

bool IsByNumber(absl::string_view spelling) {
  const size_t at = spelling.find('@');
  return at != absl::string_view::npos && !absl::ascii_isalpha(spelling[at + 1]);
}

// The versions that may answer a request, best first. Never empty.
absl::StatusOr<absl::Span<const Inventory::Model>> LineageOf(const Inventory& inventory,
                                                             const Wanted& wanted) {
  const absl::string_view spelling =
      wanted.model.empty() ? DefaultModelName(wanted.task) : wanted.model;
  absl::Span<const Inventory::Model> lineage = inventory.Lineage(spelling);
  if (lineage.empty()) {
    ASSIGN_OR_RETURN(const auto name, storage::ModelName::Parse(spelling));
    lineage = inventory.Lineage(name.ToString());
    if (lineage.empty()) return name.NotFound();
  }
  return lineage;
}

// All of a pin but its loaded model.
absl::Status Describe(const Inventory& inventory, const Wanted& wanted,
                      const Inventory::Model& model, Pin& pin) {
  RETURN_IF_ERROR(CheckTask(model.name, model.task, wanted.task));
  const absl::string_view dataset = wanted.dataset.empty() ? model.dataset : wanted.dataset;
  const auto found = inventory.datasets.find(dataset);
  if (found == inventory.datasets.end()) {
    RETURN_IF_ERROR(storage::CheckName("dataset", dataset));
    return storage::NoSuchDataset(dataset);
  }
  pin.model_id = model.id;
  pin.data = found->second.newest;
  if (wanted.min_revision < 0) return absl::InvalidArgumentError("min_revision cannot be negative");
  if (pin.data.revision < wanted.min_revision) {
    return absl::OutOfRangeError(absl::StrCat(
        "the dataset \"", dataset, "\" is at revision ", pin.data.revision, ", so min_revision ",
        wanted.min_revision, " cannot be met; give a revision that a write to it returned"));
  }
  pin.provenance.set_model(model.name);
  pin.provenance.set_model_version(model.version);
  pin.provenance.set_dataset(found->first);
  pin.provenance.set_revision(pin.data.revision);
  return absl::OkStatus();
}

void NoteUse(const Wanted& wanted, const LoadedModel& model) {
  if (!model.asked_by_number && IsByNumber(wanted.model)) model.asked_by_number = true;
}

}  // namespace

struct LoadedModels::InUse {
  Handle model;
  std::vector<std::string> spellings;
};

LoadedModels::LoadedModels(storage::Database& database, PluginFolders& plugins,
                           int64_t budget_bytes)
    : database_(database),
      plugins_(plugins),
      budget_bytes_(budget_bytes > 0 ? budget_bytes : DefaultBudget()) {}

absl::Status LoadedModels::Refresh() {
  const storage::Interruption none;  // This is for every caller.
  const std::lock_guard refreshing(refreshing_);
  const std::shared_ptr<const Registry> plugins = plugins_.registry();
  ASSIGN_OR_RETURN(Inventory next, Inventory::Read(database_));
  const bool new_plugins = plugins != tried_plugins_;
  if (new_plugins || next != *inventory()) RETURN_IF_ERROR(Switch(std::move(next), new_plugins));
  tried_plugins_ = plugins;
  Tidy();
  return absl::OkStatus();
}

absl::StatusOr<Pin> LoadedModels::Choose(const Wanted& wanted) {
  absl::StatusOr<Pin> pin = ChooseInInventory(wanted);
  if (!absl::IsNotFound(pin.status()) && !absl::IsOutOfRange(pin.status())) return pin;
  RETURN_IF_ERROR(Refresh());
  return ChooseInInventory(wanted);
}

std::optional<Pin> LoadedModels::TryChoose(const Wanted& wanted) const {
  return Find(*inventory(), wanted);
}

absl::Status LoadedModels::Verify(const Inventory& inventory, const Inventory::Model& model) {
  const TightHeap tight;
  ASSIGN_OR_RETURN(const Handle fresh, Read(inventory, model, nullptr));
  return cache_.FindOrLoad(fresh->key(), [&] { return absl::StatusOr<Handle>(fresh); }).status();
}

LoadedModels::Usage LoadedModels::usage() const {
  Usage usage = {.budget_bytes = budget_bytes_,
                 .loads = loads_,
                 .load_failures = load_failures_,
                 .evictions = evictions_};
  for (const Handle& model : cache_.Values()) {
    ++usage.models;
    usage.bytes += model->bytes;
  }
  const std::lock_guard lock(mutex_);
  usage.refused = std::ssize(refusals_);
  return usage;
}

std::shared_ptr<const Inventory> LoadedModels::inventory() const {
  const std::lock_guard lock(mutex_);
  return inventory_;
}

absl::Status LoadedModels::RefusalOf(const Inventory::Model& model) const {
  const std::lock_guard lock(mutex_);
  const auto found = refusals_.find(model.id);
  return found == refusals_.end() ? absl::OkStatus() : found->second;
}

std::optional<Pin> LoadedModels::Find(const Inventory& inventory, const Wanted& wanted) const {
  const auto lineage = LineageOf(inventory, wanted);
  std::optional<Pin> pin(std::in_place);
  for (const Inventory::Model& model : lineage.value_or(absl::Span<const Inventory::Model>())) {
    if (!Describe(inventory, wanted, model, *pin).ok()) break;
    pin->model = cache_.Find(LoadedModel::KeyOf(model, pin->data));
    if (pin->model) {
      NoteUse(wanted, *pin->model);
      return pin;
    }
    if (RefusalOf(model).ok()) break;
  }
  return std::nullopt;
}

absl::StatusOr<Pin> LoadedModels::ChooseInInventory(const Wanted& wanted) {
  // A model that is missing because a switch has just dropped it must not be loaded again.
  std::shared_ptr<const Inventory> tried;
  while (tried != inventory()) {
    tried = inventory();
    if (std::optional<Pin> pin = Find(*tried, wanted)) return *std::move(pin);
  }
  absl::StatusOr<Pin> pin = Load(*tried, wanted);
  if (pin.ok()) NoteUse(wanted, *pin->model);
  // A switch that is under way holds successors beside the models in use, and tidies when it ends.
  if (const std::unique_lock idle(refreshing_, std::try_to_lock); idle) Tidy();
  return pin;
}

absl::StatusOr<Pin> LoadedModels::Load(const Inventory& inventory, const Wanted& wanted,
                                       const LoadedModel* earlier) {
  ASSIGN_OR_RETURN(const auto lineage, LineageOf(inventory, wanted));
  absl::Status first_failure;
  for (const Inventory::Model& model : lineage) {
    Pin pin;
    RETURN_IF_ERROR(Describe(inventory, wanted, model, pin));
    const absl::StatusOr<Handle> loaded =
        cache_.FindOrLoad(LoadedModel::KeyOf(model, pin.data), [&]() -> absl::StatusOr<Handle> {
          RETURN_IF_ERROR(RefusalOf(model));
          return Read(inventory, model, earlier);
        });
    if (loaded.ok()) {
      pin.model = *loaded;
      return pin;
    }
    if (IsPassing(loaded.status())) return loaded.status();
    first_failure.Update(loaded.status());
  }
  return first_failure;
}

absl::StatusOr<LoadedModels::Handle> LoadedModels::Read(const Inventory& inventory,
                                                        const Inventory::Model& model,
                                                        const LoadedModel* earlier) {
  const TightHeap tight;
  const storage::Interruption none;  // Or a client with a short deadline would never get a model.
  const Inventory::Dataset& dataset = inventory.datasets.at(model.dataset);
  std::shared_ptr<const Registry> plugins;
  absl::StatusOr<Handle> loaded;
  do {  // A refusal is reviewed only when the plugins change, so it must be that of the newest.
    plugins = plugins_.registry();
    loaded = LoadedModel::Load(database_, *plugins, model, dataset, earlier);
  } while (!loaded.ok() && plugins != plugins_.registry());
  ++(loaded.ok() ? loads_ : load_failures_);

  const bool update = earlier != nullptr && earlier->stored.id == model.id;
  if (!update) untrimmed_ = true;
  if (loaded.ok() && !update && (*loaded)->bytes > budget_bytes_) {
    LogWarning(absl::StrCat(model.Spelling(), " alone is larger than --model-memory"));
  }
  const bool refused = !loaded.ok() && !IsPassing(loaded.status());
  if (refused) LogWarning(absl::StrCat("refused ", loaded.status().message()));
  // A sound copy in memory goes on serving.
  const bool serving = refused && cache_.Find(LoadedModel::KeyOf(model, dataset.newest));
  const std::lock_guard lock(mutex_);
  if (loaded.ok()) refusals_.erase(model.id);
  if (refused && !serving) refusals_[model.id] = loaded.status();
  return loaded;
}

// The least recently used first, so that loading their successors keeps that order.
std::vector<LoadedModels::InUse> LoadedModels::ListInUse(const Inventory& inventory) const {
  absl::flat_hash_map<int64_t, std::vector<std::string>> names;
  for (const auto& [spelling, lineage] : inventory.models) {
    if (IsByNumber(spelling)) continue;
    const auto serving =
        std::ranges::find_if(lineage, [&](const auto& model) { return RefusalOf(model).ok(); });
    if (serving != lineage.end()) names[serving->id].push_back(spelling);
  }
  std::vector<InUse> all;
  for (const Handle& model : cache_.Values()) {
    InUse& each = all.emplace_back(InUse{model, names[model->stored.id]});
    if (each.spellings.empty() || model->asked_by_number) {
      each.spellings.push_back(model->stored.Spelling());
    }
  }
  return all;
}

absl::Status LoadedModels::Switch(Inventory next, bool retry_refused) {
  const std::vector<InUse> in_use = ListInUse(*inventory());
  ReviewRefusals(next, retry_refused);
  absl::flat_hash_set<LoadedModel::Key> needed;
  for (const auto& [model, spellings] : in_use) {
    for (const std::string& spelling : spellings) {
      const absl::StatusOr<Pin> successor = Load(next, {model->stored.task, spelling}, model.get());
      if (successor.ok()) {
        needed.insert(successor->model->key());
        if (model->asked_by_number) NoteUse({.model = spelling}, *successor->model);
      } else if (IsPassing(successor.status()) && !absl::IsNotFound(successor.status())) {
        return successor.status();
      }
    }
  }
  std::shared_ptr<const Inventory> published = std::make_shared<Inventory>(std::move(next));
  {
    const std::lock_guard lock(mutex_);
    inventory_.swap(published);
  }
  for (const InUse& each : in_use) {
    if (!needed.contains(each.model->key())) cache_.Drop(each.model->key());
  }
  return absl::OkStatus();
}

// Damage lasts, and so does the lack of a plugin until the plugins change. Any other failure of a
// model of tastes may have come from the data, and gets another try when it is next asked for.
void LoadedModels::ReviewRefusals(const Inventory& next, bool retry) {
  absl::flat_hash_set<int64_t> lasting;
  for (const auto& [spelling, lineage] : next.models) {
    if (!IsByNumber(spelling)) continue;
    const absl::Status refusal = RefusalOf(lineage.front());
    const bool lacks_plugin = absl::IsFailedPrecondition(refusal);
    if (lacks_plugin && retry && IsPassing(Verify(next, lineage.front()))) continue;
    if (lacks_plugin || absl::IsDataLoss(refusal) || lineage.front().task == v1::HOURS) {
      lasting.insert(lineage.front().id);
    }
  }
  const std::lock_guard lock(mutex_);
  absl::erase_if(refusals_, [&](const auto& refusal) { return !lasting.contains(refusal.first); });
}

void LoadedModels::Tidy() {
  const TightHeap tight;
  evictions_ += cache_.Shrink(budget_bytes_);
  const bool freed = cache_.Sweep();
  if (untrimmed_.exchange(false) || freed) malloc_trim(0);  // glibc would keep the freed pages.
}

}  // namespace maitre
