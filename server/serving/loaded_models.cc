#include "server/serving/loaded_models.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/status.h"
#include "server/log.h"

namespace maitre {
namespace {

using Choice = ServingPolicy::Choice;
using Clock = std::chrono::steady_clock;

// The turn for reading the inventory. No model can have this name.
constexpr char kInventoryTurn[] = "the inventory";

// Returns an optional, which is never empty, so that TryChoose does not have to move the pin.
std::optional<Pin> PinOf(const Wanted& wanted, Choice&& choice) {
  const storage::Inventory::Model& model = choice.loaded->stored;
  const absl::string_view dataset = wanted.DatasetFor(model);
  std::optional<Pin> pin(std::in_place);
  pin->model_id = model.id;
  pin->data = choice.data;
  pin->model = std::move(choice.loaded);
  pin->provenance.set_model(model.name);
  pin->provenance.set_model_version(model.version);
  pin->provenance.set_dataset(dataset.data(), dataset.size());
  pin->provenance.set_revision(pin->data.revision);
  return pin;
}

}  // namespace

// A named lock on one kind of slow work, which is held for as long as this object lives.
class LoadedModels::Turn {
 public:
  // Waits for the turn, but only while it is `needed`. Another thread may do the work meanwhile.
  Turn(LoadedModels& owner, std::string name, absl::FunctionRef<bool(ServingPolicy&)> needed)
      : owner_(owner), name_(std::move(name)) {
    const absl::MutexLock lock(&owner_.mutex_);
    while (needed(owner_.policy_)) {
      taken_ = owner_.turns_taken_.insert(name_).second;
      if (taken_) return;
      owner_.turn_ended_.Wait(&owner_.mutex_);
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    if (!taken_) return;
    const absl::MutexLock lock(&owner_.mutex_);
    owner_.turns_taken_.erase(name_);
    owner_.turn_ended_.SignalAll();
  }

  bool taken() const { return taken_; }

 private:
  LoadedModels& owner_;
  const std::string name_;
  bool taken_ = false;
};

absl::Status LoadedModels::Refresh() {
  const absl::Status status = AdvanceTo(NextRead(), nullptr);
  if (status.ok()) RetryRefused();
  return status;
}

void LoadedModels::CatchUpOnVersion(const std::string& name, int32_t version) {
  if (!WithPolicy([&](auto& policy) { return policy.Knows(name, version); })) CatchUpOnModel(name);
}

absl::Status LoadedModels::Freshness() const {
  const absl::MutexLock lock(&mutex_);
  return policy_.Freshness();
}

absl::StatusOr<Pin> LoadedModels::Choose(const Wanted& wanted) {
  absl::StatusOr<Pin> pin = ChooseKnown(wanted);
  const bool is_old = absl::IsOutOfRange(pin.status());
  if (!is_old && !absl::IsNotFound(pin.status()) && !ServingPolicy::IsMissedWrite(pin.status())) {
    return pin;
  }
  // To reach a newer revision, only this model needs to catch up.
  const ServingPolicy::Write write = {.model = std::string(wanted.name())};
  const absl::Status refreshed = is_old ? AdvanceTo(NextRead(), &write) : Refresh();
  if (refreshed.ok()) return ChooseKnown(wanted);
  const absl::Status caught_up = WithPolicy([](auto& policy) { return policy.CheckCaughtUp(); });
  return caught_up.ok() ? refreshed : caught_up;
}

absl::StatusOr<Pin> LoadedModels::ChooseKnown(const Wanted& wanted) {
  absl::StatusOr<Choice> choice;
  {
    // Requests that wait here share one load, even while the dataset is being written to.
    const Turn turn(*this, std::string(wanted.name()), [&](ServingPolicy& policy) {
      choice = policy.Choose(wanted);
      return choice.ok() && !choice->loaded;
    });
    RETURN_IF_ERROR(choice.status());
    if (!turn.taken()) return *PinOf(wanted, *std::move(choice));
    choice = LoadChoice([&](ServingPolicy& policy) { return policy.Choose(wanted); });
    if (choice.ok()) WithPolicy([&](auto& policy) { policy.NoteUse(wanted, *choice->loaded); });
  }
  FreeUnused();
  RETURN_IF_ERROR(choice.status());
  return *PinOf(wanted, *std::move(choice));
}

std::optional<Pin> LoadedModels::TryChoose(const Wanted& wanted) {
  absl::StatusOr<Choice> choice = WithPolicy([&](auto& policy) { return policy.Choose(wanted); });
  if (!choice.ok() || !choice->loaded) return std::nullopt;
  return PinOf(wanted, *std::move(choice));
}

absl::Status LoadedModels::Verify(const storage::Inventory& inventory,
                                  const storage::Inventory::Model& model) {
  const Turn turn(*this, model.name, [](ServingPolicy&) { return true; });
  return Load({model, inventory.datasets.at(model.dataset)}).status();
}

LoadedModels::Usage LoadedModels::usage() const {
  const absl::MutexLock lock(&mutex_);
  return policy_.usage();
}

void LoadedModels::CatchUp(const ServingPolicy::Write& write) {
  const int64_t read = NextRead();
  if (const absl::Status status = AdvanceTo(read, &write); !status.ok()) {
    WithPolicy([&](auto& policy) { policy.NoteMissed(write, read, status); });
  }
}

int64_t LoadedModels::NextRead() {
  const absl::MutexLock lock(&mutex_);
  return reads_begun_ + 1;
}

absl::Status LoadedModels::AdvanceTo(int64_t read, const ServingPolicy::Write* write) {
  RETURN_IF_ERROR(ReadInventory(read));
  absl::Status status;
  for (const std::string& name :
       WithPolicy([&](auto& policy) { return policy.NamesBehind(read, write); })) {
    status.Update(Swap(name, read));
  }
  FreeUnused();
  return status;
}

absl::Status LoadedModels::ReadInventory(int64_t read) {
  const Turn turn(*this, kInventoryTurn,
                  [&](ServingPolicy& policy) { return policy.newest_read() < read; });
  if (!turn.taken()) return absl::OkStatus();
  ServingPolicy::View next;
  {
    const absl::MutexLock lock(&mutex_);
    next.read = ++reads_begun_;
  }
  ASSIGN_OR_RETURN(storage::Inventory inventory, source_.ReadInventory());
  next.inventory = std::make_shared<storage::Inventory>(std::move(inventory));
  WithPolicy([&](auto& policy) { policy.Adopt(std::move(next)); });
  return absl::OkStatus();
}

absl::Status LoadedModels::Swap(const std::string& name, int64_t read) {
  const Turn turn(*this, name, [&](ServingPolicy& policy) { return policy.IsBehind(name, read); });
  if (!turn.taken()) return absl::OkStatus();
  const ServingPolicy::Swap swap = WithPolicy([&](auto& policy) { return policy.PlanSwap(name); });
  for (const ServingPolicy::Swap::Use& use : swap.uses) {
    const absl::Status status =
        LoadChoice([&](ServingPolicy& policy) { return policy.Successor(swap, use); }).status();
    // A reference whose versions are all refused or deleted needs no successor.
    if (!status.ok() && !ServingPolicy::Disqualifies(status) && !absl::IsNotFound(status)) {
      return status;
    }
  }
  WithPolicy([&](auto& policy) { policy.FinishSwap(swap); });
  return absl::OkStatus();
}

void LoadedModels::RetryRefused() {
  const ServingPolicy::Plugins plugins = source_.plugins();
  const Clock::time_point now = Clock::now();
  const auto list_due = [&](ServingPolicy& policy) { return policy.DueRetries(plugins, now); };
  for (const ModelToLoad& load : WithPolicy(list_due)) {
    const Turn turn(*this, load.model.name, [&](ServingPolicy& policy) {
      return std::ranges::any_of(list_due(policy), [&](const ModelToLoad& still_due) {
        return still_due.model.id == load.model.id;
      });
    });
    if (turn.taken()) Load(load).IgnoreError();
  }
}

absl::StatusOr<Choice> LoadedModels::LoadChoice(
    absl::FunctionRef<absl::StatusOr<Choice>(ServingPolicy&)> choose) {
  // Each version that fails is refused, so the next choice is the version before it.
  while (true) {
    ASSIGN_OR_RETURN(Choice choice, WithPolicy(choose));
    if (choice.loaded) return choice;
    absl::StatusOr<LoadedModel::Handle> loaded = Load(*choice.to_load);
    if (loaded.ok()) return Choice{.data = choice.data, .loaded = *std::move(loaded)};
    if (!ServingPolicy::Disqualifies(loaded.status())) return loaded.status();
  }
}

absl::StatusOr<LoadedModel::Handle> LoadedModels::Load(const ModelToLoad& load) {
  const ServingPolicy::Plugins plugins = source_.plugins();
  absl::StatusOr<LoadedModel::Handle> loaded = source_.Load(load, *plugins);
  const Clock::time_point now = Clock::now();
  if (WithPolicy([&](auto& policy) { return policy.NoteLoad(load, loaded, plugins, now); })) {
    LogWarning(absl::StrCat("refused ", loaded.status().message()));
  }
  if (loaded.ok() && !load.earlier && (*loaded)->bytes > usage().budget_bytes) {
    LogWarning(absl::StrCat(load.model.Reference(), " alone is larger than --model-memory"));
  }
  return loaded;
}

void LoadedModels::FreeUnused() {
  source_.Free(WithPolicy([](auto& policy) { return policy.Evict(); }));
}

}  // namespace maitre
