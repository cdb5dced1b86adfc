#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "server/serving/model_source.h"
#include "server/serving/pin.h"
#include "storage/models/inventory.h"

namespace maitre {

// Decides which versions a server loads, answers from, refuses, retries and evicts. It does no I/O,
// reads no clock and takes no lock. LoadedModels does those, and reports the outcomes here.
//
// Requests are answered from the newest inventory, with one exception. If a new inventory needs a
// load to go on answering for a model's name, that name is "held back": it answers from its old
// inventory until a swap has loaded the successors. Other names move on at once.
//
// A "reference" is the way a request names a model: NAME, NAME@VERSION or NAME@ALIAS.
class ServingPolicy {
 public:
  using Handle = LoadedModel::Handle;
  using Time = std::chrono::steady_clock::time_point;
  using Plugins = std::shared_ptr<const Registry>;

  // An inventory, and the number of the read that gave it. Later reads have higher numbers.
  struct View {
    std::shared_ptr<const storage::Inventory> inventory = std::make_shared<storage::Inventory>();
    int64_t read = 0;
  };

  // The answer to a request: either a model in memory, or the one to load first.
  struct Choice {
    storage::DatasetRevision data;
    Handle loaded;
    std::optional<ModelToLoad> to_load;
  };

  // How to move one name to a newer inventory.
  struct Swap {
    // A reference that is being answered from memory, and must have a successor.
    struct Use {
      v1::Task task;
      std::string reference;
      uint64_t last_use;
    };

    std::string name;
    View target;
    std::vector<Use> uses;
  };

  // What a write has changed. One of the two names is set.
  struct Write {
    std::string dataset;
    std::string model;

    bool operator==(const Write&) const = default;
  };

  struct Usage {
    int64_t models = 0;
    int64_t bytes = 0;
    int64_t budget_bytes = 0;
    // The versions that could not be loaded, and are skipped.
    int64_t refused = 0;
    // These count from the start.
    int64_t loads = 0;
    int64_t load_failures = 0;
    int64_t evictions = 0;
  };

  explicit ServingPolicy(int64_t budget_bytes) : totals_{.budget_bytes = budget_bytes} {}

  // Requests.

  // A reference whose version is refused gets the version that it stood for before. Choosing a
  // model in memory counts as a use of it.
  absl::StatusOr<Choice> Choose(const Wanted& wanted);
  // Counts a request that a model has answered.
  void NoteUse(const Wanted& wanted, const LoadedModel& model);
  bool Knows(const std::string& name, int32_t version) const;

  // Loads.

  // Keeps a model that has loaded, unless a copy is in memory already. Refuses a version that has
  // not, unless the failure is transient. Returns whether the failure is a new cause for refusal.
  bool NoteLoad(const ModelToLoad& load, const absl::StatusOr<Handle>& outcome, Plugins plugins,
                Time now);
  // Whether this failure gets a version refused. After any other, the next request tries again.
  static bool Disqualifies(const absl::Status& failure);
  // The refused versions to try again: those that were promoted since, those that were refused with
  // other plugins, and those whose wait is over.
  std::vector<ModelToLoad> DueRetries(const Plugins& plugins, Time now) const;

  // Swaps. For one name, nothing else may be loaded between PlanSwap and FinishSwap.

  void Adopt(View next);
  int64_t newest_read() const { return newest_.read; }
  // The names that still answer from before this read. Given a write, only those that it affects.
  std::vector<std::string> NamesBehind(int64_t read, const Write* write = nullptr) const;
  bool IsBehind(const std::string& name, int64_t read) const;
  Swap PlanSwap(const std::string& name) const;
  // The model that will answer a reference after the swap.
  absl::StatusOr<Choice> Successor(const Swap& swap, const Swap::Use& use) const;
  // Publishes the target, and drops the name's models that it does not need.
  void FinishSwap(const Swap& swap);

  // Writes that the server could not catch up with.

  // Refuses the requests that a write affects, until they can be answered from `read` or later.
  void NoteMissed(const Write& write, int64_t read, const absl::Status& cause);
  // Whether Choose gave this status because of a missed write.
  static bool IsMissedWrite(const absl::Status& status);
  // UNAVAILABLE while a write is missed.
  absl::Status CheckCaughtUp() const;
  // The same, and also while a version that served before lacks the memory for a newer revision.
  absl::Status Freshness() const;

  // Memory.

  // Drops the least recently used models until the rest fit the budget, but never the last one.
  // Returns the dropped models that no request holds any more, for the caller to free.
  std::vector<Handle> Evict();
  Usage usage() const;

 private:
  struct Entry {
    Handle model;
    uint64_t last_use = 0;
    // A version that was asked for by its number is kept after its aliases have left it.
    bool asked_by_number = false;
    // False from its load until a request or a swap takes it. Until then it does not count against
    // the budget, so a successor cannot evict the model that it is about to replace.
    bool serving = false;
  };

  struct HeldBack {
    View view;
    // The datasets whose writes may be hidden while the name is held back.
    absl::flat_hash_set<std::string> datasets;
  };

  struct Refusal {
    absl::Status status;
    storage::Inventory::Model model;
    Plugins plugins;
    std::chrono::seconds wait{0};
    Time next_try;
    // Whether it served an earlier revision, and now lacks only memory. No other version then
    // answers in its place, because that would undo a promotion.
    bool awaits_memory = false;
  };

  struct MissedWrite {
    Write write;
    int64_t read;
    absl::Status status;
  };

  const View& ViewOf(absl::string_view name) const;
  absl::StatusOr<Choice> Resolve(const View& view, const Wanted& wanted) const;
  // The newest copy of a version that is in memory at an earlier revision, or null.
  Handle EarlierCopy(const LoadedModel::Key& key) const;
  Swap PlanSwap(const std::string& name, const View& from) const;
  void AdvanceOrHoldBack(const std::string& name, const View& from);
  void KeepOnlySuccessors(const Swap& swap);
  void ClearMissedWrites();
  void Drop(const LoadedModel::Key& key);

  View newest_;
  absl::flat_hash_map<std::string, HeldBack> held_back_;  // By name.
  absl::flat_hash_map<LoadedModel::Key, Entry> entries_;
  std::vector<Handle> dropped_;  // Kept until requests let go, so that no request frees a model.
  absl::flat_hash_map<int64_t, Refusal> refusals_;  // By model id.
  std::vector<MissedWrite> missed_;
  uint64_t uses_ = 0;
  Usage totals_;
};

}  // namespace maitre
