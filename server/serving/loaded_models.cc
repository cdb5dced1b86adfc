#include "server/serving/loaded_models.h"

#include <malloc.h>

#include <algorithm>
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

// Before a refused version is read again.
constexpr std::chrono::seconds kFirstWait(4);
constexpr std::chrono::seconds kLongestWait(300);
// The same for one whose requests are refused meanwhile. Its first try comes at once, as the copy
// that it was to replace has just been freed.
constexpr std::chrono::seconds kLongestWaitIfOutgrown(8);

// Whether a version is refused after this failure. Others are left to the next request or refresh.
bool Disqualifies(const absl::Status& failure) {
  return IsOutOfMemory(failure) || !IsPassing(failure);
}

// Operations may take three quarters of the memory, and the server needs some for its other work.
int64_t DefaultBudget() { return Capacity::OfMachine().WithinControlGroups().memory_bytes / 5; }

bool IsByNumber(absl::string_view spelling) {
  const size_t at = spelling.find('@');
  return at != absl::string_view::npos && !absl::ascii_isalpha(spelling[at + 1]);
}

// Whether a bare name or an alias stands for this version.
bool HasName(const Inventory& inventory, const Inventory::Model& model) {
  return std::ranges::any_of(inventory.models, [&](const auto& each) {
    return !IsByNumber(each.first) && each.second.front().id == model.id;
  });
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
  absl::flat_hash_set<std::string> spellings;
};

LoadedModels::LoadedModels(storage::Database& database, PluginFolders& plugins,
                           int64_t budget_bytes)
    : database_(database),
      plugins_(plugins),
      budget_bytes_(budget_bytes > 0 ? budget_bytes : DefaultBudget()) {}

absl::Status LoadedModels::Refresh() { return Refresh(nullptr); }

// A request for what is forgotten is not found, and so has Choose refresh before it is answered.
void LoadedModels::CatchUpOnDataset(const std::string& name) {
  Refresh([&](Inventory& known) { known.datasets.erase(name); }).IgnoreError();
}

void LoadedModels::CatchUpOnModel(const std::string& name) {
  Refresh([&](Inventory& known) {
    absl::erase_if(known.models,
                   [&](const auto& each) { return each.second.front().name == name; });
  }).IgnoreError();
}

void LoadedModels::CatchUpOnVersion(const std::string& name, int32_t version) {
  if (inventory()->Find({name, version}) == nullptr) CatchUpOnModel(name);
}

absl::Status LoadedModels::Freshness() const {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, refusal] : refusals_) {
    if (refusal.outgrown) return absl::UnavailableError(refusal.status.message());
  }
  return behind_;
}

absl::Status LoadedModels::Refresh(const std::function<void(Inventory&)>& forget) {
  const storage::Interruption none;  // This is for every caller.
  const int64_t begun_before = refreshes_;
  const std::lock_guard refreshing(refreshing_);
  if (last_good_refresh_ > begun_before) return absl::OkStatus();  // Callers who waited share one.
  const int64_t refresh = ++refreshes_;
  const absl::Status status = ReadAndSwitch();
  if (status.ok()) {
    last_good_refresh_ = refresh;
  } else if (forget) {
    auto known = std::make_shared<Inventory>(*inventory());
    forget(*known);
    ++arrivals_;  // So that the next refresh switches, even if nothing was forgotten.
    const std::lock_guard lock(mutex_);
    inventory_ = std::move(known);
    behind_ = absl::UnavailableError(absl::StrCat(
        "this server has not caught up with a write that it took: ", status.message()));
  }
  return status;
}

absl::Status LoadedModels::ReadAndSwitch() {
  ASSIGN_OR_RETURN(Inventory next, Inventory::Read(database_));
  ReviewRefusals(next);
  const int64_t arrivals = arrivals_;
  if (arrivals != seen_arrivals_ || next != *inventory()) RETURN_IF_ERROR(Switch(std::move(next)));
  seen_arrivals_ = arrivals;
  Tidy();
  return absl::OkStatus();
}

absl::StatusOr<Pin> LoadedModels::Choose(const Wanted& wanted) {
  absl::StatusOr<Pin> pin = ChooseKnown(wanted);
  if (!absl::IsNotFound(pin.status()) && !absl::IsOutOfRange(pin.status())) return pin;
  if (const absl::Status refreshed = Refresh(); !refreshed.ok()) {
    const std::lock_guard lock(mutex_);
    return behind_.ok() ? refreshed : behind_;
  }
  return ChooseKnown(wanted);
}

absl::StatusOr<Pin> LoadedModels::ChooseKnown(const Wanted& wanted) {
  std::shared_ptr<const Inventory> tried = inventory();
  if (std::optional<Pin> pin = Find(*tried, wanted)) return *std::move(pin);
  ASSIGN_OR_RETURN(const auto lineage, LineageOf(*tried, wanted));
  // While a dataset is being written to, each request would load a revision of its own in full.
  std::unique_lock turn(TurnFor(lineage.front().name));
  // A model that is missing because a switch has just dropped it must not be loaded again.
  do {
    tried = inventory();
    if (std::optional<Pin> pin = Find(*tried, wanted)) return *std::move(pin);
  } while (tried != inventory());
  ASSIGN_OR_RETURN(Pin pin, Load(*tried, wanted));
  NoteUse(wanted, *pin.model);
  ++arrivals_;
  turn.unlock();
  Tidy();
  return pin;
}

std::optional<Pin> LoadedModels::TryChoose(const Wanted& wanted) const {
  return Find(*inventory(), wanted);
}

absl::Status LoadedModels::Verify(const Inventory& inventory, const Inventory::Model& model) {
  const TightHeap tight;
  ASSIGN_OR_RETURN(const Handle fresh, Read(inventory, model, nullptr));
  cache_.FindOrLoad(fresh->key(), [&] { return absl::StatusOr<Handle>(fresh); }).IgnoreError();
  ++arrivals_;
  return absl::OkStatus();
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

bool LoadedModels::IsOutgrown(const Inventory::Model& model) const {
  const std::lock_guard lock(mutex_);
  const auto found = refusals_.find(model.id);
  return found != refusals_.end() && found->second.outgrown;
}

absl::Status LoadedModels::RefusalOf(const Inventory::Model& model) const {
  const std::lock_guard lock(mutex_);
  const auto found = refusals_.find(model.id);
  return found == refusals_.end() ? absl::OkStatus() : found->second.status;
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
    if (RefusalOf(model).ok() || IsOutgrown(model)) break;
  }
  return std::nullopt;
}

std::mutex& LoadedModels::TurnFor(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return turns_[name];
}

absl::StatusOr<Pin> LoadedModels::Load(const Inventory& inventory, const Wanted& wanted) {
  ASSIGN_OR_RETURN(const auto lineage, LineageOf(inventory, wanted));
  absl::Status first_failure;
  for (const Inventory::Model& model : lineage) {
    Pin pin;
    RETURN_IF_ERROR(Describe(inventory, wanted, model, pin));
    const LoadedModel::Key key = LoadedModel::KeyOf(model, pin.data);
    const absl::StatusOr<Handle> loaded = cache_.FindOrLoad(key, [&]() -> absl::StatusOr<Handle> {
      RETURN_IF_ERROR(RefusalOf(model));
      return Read(inventory, model, Earlier(key).get());
    });
    if (loaded.ok()) {
      pin.model = *loaded;
      return pin;
    }
    if (!Disqualifies(loaded.status()) || IsOutgrown(model)) return loaded.status();
    first_failure.Update(loaded.status());
  }
  return first_failure;
}

LoadedModels::Handle LoadedModels::Earlier(LoadedModel::Key key) const {
  Handle newest;
  for (const Handle& each : cache_.Values()) {
    if (each->stored.id != std::get<0>(key) || each->key() >= key) continue;
    if (!newest || each->key() > newest->key()) newest = each;
  }
  return newest;
}

absl::StatusOr<LoadedModels::Handle> LoadedModels::Read(const Inventory& inventory,
                                                        const Inventory::Model& model,
                                                        const LoadedModel* earlier) {
  const TightHeap tight;
  const storage::Interruption none;  // Or a client with a short deadline would never get a model.
  const auto found = inventory.datasets.find(model.dataset);
  if (found == inventory.datasets.end()) return storage::NoSuchDataset(model.dataset);
  const Inventory::Dataset& dataset = found->second;
  const std::shared_ptr<const Registry> plugins = plugins_.registry();
  absl::StatusOr<Handle> loaded = LoadedModel::Load(database_, *plugins, model, dataset, earlier);
  ++(loaded.ok() ? loads_ : load_failures_);
  if (earlier == nullptr || !earlier->updated) untrimmed_ = true;

  if (loaded.ok()) {
    if (earlier == nullptr && (*loaded)->bytes > budget_bytes_) {
      LogWarning(absl::StrCat(model.Spelling(), " alone is larger than --model-memory"));
    }
    const std::lock_guard lock(mutex_);
    refusals_.erase(model.id);
  } else if (Disqualifies(loaded.status())) {
    if (RefusalOf(model) != loaded.status()) {
      LogWarning(absl::StrCat("refused ", loaded.status().message()));
    }
    // A sound copy in memory goes on serving.
    if (!cache_.Find(LoadedModel::KeyOf(model, dataset.newest))) {
      Refuse(model, loaded.status(), plugins, /*served_before=*/earlier != nullptr);
    }
  }
  return loaded;
}

void LoadedModels::Refuse(const Inventory::Model& model, const absl::Status& status,
                          std::shared_ptr<const Registry> plugins, bool served_before) {
  const std::lock_guard lock(mutex_);
  Refusal& refusal = refusals_[model.id];
  const bool outgrown = IsOutOfMemory(status) && (served_before || refusal.outgrown);
  std::chrono::seconds wait =
      std::clamp(2 * refusal.wait, kFirstWait, outgrown ? kLongestWaitIfOutgrown : kLongestWait);
  if (outgrown && !refusal.outgrown) wait = {};
  refusal = {status,  model, std::move(plugins), wait, std::chrono::steady_clock::now() + wait,
             outgrown};
}

void LoadedModels::ReviewRefusals(const Inventory& next) {
  const std::shared_ptr<const Registry> plugins = plugins_.registry();
  std::vector<const Inventory::Model*> due;
  {
    const std::lock_guard lock(mutex_);
    absl::erase_if(refusals_, [&](const auto& each) {
      const Refusal& refusal = each.second;
      const Inventory::Model* model = next.Find({refusal.model.name, refusal.model.version});
      if (model == nullptr) return true;
      // Once no name stands for it, it is not missed. A request for it by number tries it anew.
      if (refusal.outgrown && !HasName(next, *model)) return true;
      if (model->last_promotion > refusal.model.last_promotion || plugins != refusal.plugins ||
          std::chrono::steady_clock::now() >= refusal.next_try) {
        due.push_back(model);
      }
      return false;
    });
  }
  for (const Inventory::Model* model : due) Verify(next, *model).IgnoreError();
}

// The least recently used first, so that loading their successors keeps that order.
std::vector<LoadedModels::InUse> LoadedModels::ListInUse(const Inventory& next) const {
  const std::shared_ptr<const Inventory> current = inventory();
  absl::flat_hash_map<int64_t, absl::flat_hash_set<std::string>> names;
  for (const Inventory* each : {current.get(), &next}) {
    for (const auto& [spelling, lineage] : each->models) {
      if (IsByNumber(spelling)) continue;
      const auto serving =
          std::ranges::find_if(lineage, [&](const auto& model) { return RefusalOf(model).ok(); });
      if (serving != lineage.end()) names[serving->id].insert(spelling);
    }
  }
  std::vector<InUse> all;
  for (const Handle& model : cache_.Values()) {
    InUse& each = all.emplace_back(InUse{model, names[model->stored.id]});
    if (model->asked_by_number) each.spellings.insert(model->stored.Spelling());
  }
  return all;
}

absl::Status LoadedModels::Switch(Inventory next) {
  const std::lock_guard switching(switching_);
  const std::vector<InUse> in_use = ListInUse(next);
  absl::flat_hash_set<LoadedModel::Key> needed;
  for (const auto& [model, spellings] : in_use) {
    for (const std::string& spelling : spellings) {
      const absl::StatusOr<Pin> successor = Load(next, {model->stored.task, spelling});
      if (successor.ok()) {
        needed.insert(successor->model->key());
        NoteUse({.model = spelling}, *successor->model);
      } else if (!Disqualifies(successor.status()) && !absl::IsNotFound(successor.status())) {
        return successor.status();
      }
    }
  }
  std::shared_ptr<const Inventory> published = std::make_shared<Inventory>(std::move(next));
  {
    const std::lock_guard lock(mutex_);
    inventory_.swap(published);
    behind_ = absl::OkStatus();
  }
  for (const InUse& each : in_use) {
    if (!needed.contains(each.model->key())) cache_.Drop(each.model->key());
  }
  return absl::OkStatus();
}

void LoadedModels::Tidy() {
  const TightHeap tight;
  // A switch that is under way holds successors beside the models in use, and tidies when it ends.
  if (const std::shared_lock idle(switching_, std::try_to_lock); idle)
    evictions_ += cache_.Shrink(budget_bytes_);
  // glibc would keep the freed pages. Trimming locks each arena, so it does not follow every write.
  const bool freed =
      std::ranges::any_of(cache_.Sweep(), [](const Handle& model) { return !model->updated; });
  if (untrimmed_.exchange(false) || freed) malloc_trim(0);
}

}  // namespace maitre
