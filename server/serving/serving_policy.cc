#include "server/serving/serving_policy.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "storage/names.h"

namespace maitre {
namespace {

using storage::Inventory;
using Choice = ServingPolicy::Choice;

// The wait before a refused version is tried again doubles between these bounds.
constexpr std::chrono::seconds kFirstWait(4);
constexpr std::chrono::seconds kLongestWait(300);
// A version that awaits memory is tried more often, because its requests fail meanwhile.
constexpr std::chrono::seconds kLongestWaitForMemory(8);

constexpr char kMissed[] = "this server has not caught up with a write that it took: ";

bool IsByNumber(absl::string_view reference) {
  const size_t at = reference.find('@');
  return at != absl::string_view::npos && at + 1 < reference.size() &&
         !absl::ascii_isalpha(reference[at + 1]);
}

// Whether a bare name or an alias stands for this version.
bool HasName(const Inventory& inventory, const Inventory::Model& model) {
  return std::ranges::any_of(inventory.ReferencesTo(model.name), [&](const std::string& reference) {
    return !IsByNumber(reference) && inventory.History(reference).front().id == model.id;
  });
}

// The versions that may answer a reference, best first. Never empty.
absl::StatusOr<absl::Span<const Inventory::Model>> CandidatesFor(const Inventory& inventory,
                                                                 absl::string_view reference) {
  if (const auto history = inventory.History(reference); !history.empty()) return history;
  ASSIGN_OR_RETURN(const auto name, storage::ModelName::Parse(reference));
  if (const auto history = inventory.History(name.ToString()); !history.empty()) return history;
  return name.NotFound();
}

absl::StatusOr<storage::DatasetRevision> RevisionOf(const Inventory& inventory,
                                                    absl::string_view dataset,
                                                    int32_t min_revision) {
  const auto found = inventory.datasets.find(dataset);
  if (found == inventory.datasets.end()) {
    RETURN_IF_ERROR(storage::CheckName("dataset", dataset));
    return storage::NoSuchDataset(dataset);
  }
  const storage::DatasetRevision newest = found->second.newest;
  if (min_revision < 0) return absl::InvalidArgumentError("min_revision cannot be negative");
  if (newest.revision >= min_revision) return newest;
  return absl::OutOfRangeError(absl::StrCat(
      "the dataset \"", dataset, "\" is at revision ", newest.revision, ", so min_revision ",
      min_revision, " cannot be met; give a revision that a write to it returned"));
}

}  // namespace

absl::StatusOr<Choice> ServingPolicy::Choose(const Wanted& wanted) {
  absl::StatusOr<Choice> choice =
      Resolve(held_back_.empty() ? newest_ : ViewOf(wanted.name()), wanted);
  for (const MissedWrite& missed : missed_) {
    if (!missed.write.model.empty() && missed.write.model == wanted.name()) return missed.status;
    if (!choice.ok()) continue;
    const Inventory::Model& model =
        choice->loaded ? choice->loaded->stored : choice->to_load->model;
    if (missed.write.dataset == wanted.DatasetFor(model)) return missed.status;
  }
  if (choice.ok() && choice->loaded) NoteUse(wanted, *choice->loaded);
  return choice;
}

void ServingPolicy::NoteUse(const Wanted& wanted, const LoadedModel& model) {
  const auto found = entries_.find(model.key());
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  entry.last_use = ++uses_;
  entry.serving = true;
  entry.asked_by_number = entry.asked_by_number || IsByNumber(wanted.model);
}

bool ServingPolicy::Knows(const std::string& name, int32_t version) const {
  return ViewOf(name).inventory->Find({name, version}) != nullptr;
}

const ServingPolicy::View& ServingPolicy::ViewOf(absl::string_view name) const {
  const auto found = held_back_.find(name);
  return found == held_back_.end() ? newest_ : found->second.view;
}

absl::StatusOr<Choice> ServingPolicy::Resolve(const View& view, const Wanted& wanted) const {
  ASSIGN_OR_RETURN(const auto candidates, CandidatesFor(*view.inventory, wanted.reference()));
  // A model of hours holds no data, so it reads the newest revision even while it is held back.
  const Inventory& datasets = *(wanted.task == v1::HOURS ? newest_ : view).inventory;
  absl::Status first_refusal;
  for (const Inventory::Model& model : candidates) {
    RETURN_IF_ERROR(CheckTask(model.name, model.task, wanted.task));
    ASSIGN_OR_RETURN(const storage::DatasetRevision data,
                     RevisionOf(datasets, wanted.DatasetFor(model), wanted.min_revision));
    const LoadedModel::Key key = LoadedModel::KeyOf(model, data);
    if (const auto found = entries_.find(key); found != entries_.end()) {
      return Choice{.data = data, .loaded = found->second.model};
    }
    const auto refusal = refusals_.find(model.id);
    if (refusal == refusals_.end()) {
      const Inventory::Dataset& own = view.inventory->datasets.at(model.dataset);
      return Choice{.data = data, .to_load = ModelToLoad{model, own, EarlierCopy(key)}};
    }
    if (refusal->second.awaits_memory) return refusal->second.status;
    first_refusal.Update(refusal->second.status);
  }
  return first_refusal;
}

ServingPolicy::Handle ServingPolicy::EarlierCopy(const LoadedModel::Key& key) const {
  Handle newest;
  for (const auto& [other, entry] : entries_) {
    if (std::get<0>(other) != std::get<0>(key) || other >= key) continue;
    if (!newest || other > newest->key()) newest = entry.model;
  }
  return newest;
}

bool ServingPolicy::Disqualifies(const absl::Status& failure) {
  return IsOutOfMemory(failure) || !IsTransient(failure);
}

bool ServingPolicy::NoteLoad(const ModelToLoad& load, const absl::StatusOr<Handle>& outcome,
                             Plugins plugins, Time now) {
  if (outcome.ok()) {
    ++totals_.loads;
    refusals_.erase(load.model.id);
    if (!entries_.try_emplace(load.key(), Entry{*outcome}).second) dropped_.push_back(*outcome);
    return false;
  }
  ++totals_.load_failures;
  const absl::Status& failure = outcome.status();
  if (!Disqualifies(failure)) return false;
  if (entries_.contains(load.key())) return true;  // The working copy in memory goes on serving.

  Refusal& refusal = refusals_[load.model.id];
  const bool is_new = refusal.status != failure;
  const bool awaits_memory = IsOutOfMemory(failure) && (load.earlier || refusal.awaits_memory);
  std::chrono::seconds wait = std::clamp(2 * refusal.wait, kFirstWait,
                                         awaits_memory ? kLongestWaitForMemory : kLongestWait);
  // The earlier copy is about to be freed, which may make room at once.
  if (awaits_memory && !refusal.awaits_memory) wait = {};
  refusal = {failure, load.model, std::move(plugins), wait, now + wait, awaits_memory};
  return is_new;
}

std::vector<ModelToLoad> ServingPolicy::DueRetries(const Plugins& plugins, Time now) const {
  std::vector<ModelToLoad> due;
  for (const auto& [id, refusal] : refusals_) {
    const Inventory::Model* model =
        newest_.inventory->Find({refusal.model.name, refusal.model.version});
    if (model != nullptr && (model->last_promotion > refusal.model.last_promotion ||
                             plugins != refusal.plugins || now >= refusal.next_try)) {
      due.push_back({*model, newest_.inventory->datasets.at(model->dataset)});
    }
  }
  return due;
}

void ServingPolicy::Adopt(View next) {
  const View previous = std::exchange(newest_, std::move(next));
  const Inventory& inventory = *newest_.inventory;
  // A version that awaits memory no longer matters once no name or alias stands for it.
  absl::erase_if(refusals_, [&](const auto& each) {
    const Refusal& refusal = each.second;
    const Inventory::Model* model = inventory.Find({refusal.model.name, refusal.model.version});
    return model == nullptr || (refusal.awaits_memory && !HasName(inventory, *model));
  });

  absl::flat_hash_set<std::string> names;
  for (const auto& [key, entry] : entries_) names.insert(entry.model->stored.name);
  for (const std::string& name : names) {
    if (!held_back_.contains(name)) AdvanceOrHoldBack(name, previous);
  }
  // A swap that is under way may yet publish `previous`, so all of its versions count.
  for (auto& [name, held] : held_back_) {
    for (const std::string& reference : previous.inventory->ReferencesTo(name)) {
      const Inventory::Model& model = previous.inventory->History(reference).front();
      if (model.task == v1::TASTE || inventory.Find({name, model.version}) == nullptr) {
        held.datasets.insert(model.dataset);
      }
    }
  }
  ClearMissedWrites();
}

std::vector<std::string> ServingPolicy::NamesBehind(int64_t read, const Write* write) const {
  std::vector<std::string> names;
  for (const auto& [name, held] : held_back_) {
    const bool affected =
        write == nullptr || write->model == name || held.datasets.contains(write->dataset);
    if (affected && held.view.read < read) names.push_back(name);
  }
  return names;
}

bool ServingPolicy::IsBehind(const std::string& name, int64_t read) const {
  return ViewOf(name).read < read;
}

ServingPolicy::Swap ServingPolicy::PlanSwap(const std::string& name) const {
  return PlanSwap(name, ViewOf(name));
}

ServingPolicy::Swap ServingPolicy::PlanSwap(const std::string& name, const View& from) const {
  Swap swap = {.name = name, .target = newest_};
  const auto is_sound = [&](const Inventory::Model& each) { return !refusals_.contains(each.id); };
  for (const auto& [key, entry] : entries_) {
    const Inventory::Model& model = entry.model->stored;
    if (model.name != name) continue;
    if (entry.asked_by_number) swap.uses.push_back({model.task, model.Reference(), entry.last_use});
    for (const Inventory* inventory : {from.inventory.get(), newest_.inventory.get()}) {
      for (const std::string& reference : inventory->ReferencesTo(name)) {
        if (IsByNumber(reference)) continue;
        const auto history = inventory->History(reference);
        const auto serving = std::ranges::find_if(history, is_sound);
        if (serving == history.end() || serving->id != model.id) continue;
        swap.uses.push_back({model.task, reference, entry.last_use});
      }
    }
  }
  return swap;
}

absl::StatusOr<Choice> ServingPolicy::Successor(const Swap& swap, const Swap::Use& use) const {
  return Resolve(swap.target, {use.task, use.reference});
}

void ServingPolicy::FinishSwap(const Swap& swap) {
  KeepOnlySuccessors(swap);
  AdvanceOrHoldBack(swap.name, swap.target);  // A newer inventory may have come meanwhile.
  ClearMissedWrites();
}

void ServingPolicy::AdvanceOrHoldBack(const std::string& name, const View& from) {
  const Swap swap = PlanSwap(name, from);
  const bool needs_load = std::ranges::any_of(swap.uses, [&](const Swap::Use& use) {
    const absl::StatusOr<Choice> successor = Successor(swap, use);
    return successor.ok() && !successor->loaded;
  });
  if (needs_load) {
    held_back_[name].view = from;
  } else {
    KeepOnlySuccessors(swap);
    held_back_.erase(name);
  }
}

void ServingPolicy::KeepOnlySuccessors(const Swap& swap) {
  absl::flat_hash_set<LoadedModel::Key> needed;
  for (const Swap::Use& use : swap.uses) {
    const absl::StatusOr<Choice> successor = Successor(swap, use);
    if (!successor.ok() || !successor->loaded) continue;
    needed.insert(successor->loaded->key());
    Entry& entry = entries_.at(successor->loaded->key());
    // A model that no request has used was loaded for a promotion or a retry. That counts as a use.
    entry.last_use = std::max(entry.last_use, use.last_use == 0 ? ++uses_ : use.last_use);
    entry.serving = true;
    entry.asked_by_number = entry.asked_by_number || IsByNumber(use.reference);
  }
  std::vector<LoadedModel::Key> unneeded;
  for (const auto& [key, entry] : entries_) {
    if (entry.model->stored.name == swap.name && !needed.contains(key)) unneeded.push_back(key);
  }
  for (const LoadedModel::Key& key : unneeded) Drop(key);
}

void ServingPolicy::NoteMissed(const Write& write, int64_t read, const absl::Status& cause) {
  std::erase_if(missed_, [&](const MissedWrite& missed) {
    return missed.write == write && missed.read <= read;
  });
  missed_.push_back({write, read, absl::UnavailableError(absl::StrCat(kMissed, cause.message()))});
  ClearMissedWrites();
}

bool ServingPolicy::IsMissedWrite(const absl::Status& status) {
  return absl::StartsWith(status.message(), kMissed);
}

void ServingPolicy::ClearMissedWrites() {
  std::erase_if(missed_, [&](const MissedWrite& missed) {
    return newest_.read >= missed.read && NamesBehind(missed.read, &missed.write).empty();
  });
}

absl::Status ServingPolicy::CheckCaughtUp() const {
  return missed_.empty() ? absl::OkStatus() : missed_.back().status;
}

absl::Status ServingPolicy::Freshness() const {
  for (const auto& [id, refusal] : refusals_) {
    if (refusal.awaits_memory) return absl::UnavailableError(refusal.status.message());
  }
  return CheckCaughtUp();
}

void ServingPolicy::Drop(const LoadedModel::Key& key) {
  dropped_.push_back(std::move(entries_.extract(key).mapped().model));
}

std::vector<ServingPolicy::Handle> ServingPolicy::Evict() {
  std::vector<std::pair<uint64_t, LoadedModel::Key>> by_use;
  int64_t bytes = 0;
  for (const auto& [key, entry] : entries_) {
    if (!entry.serving) continue;
    by_use.emplace_back(entry.last_use, key);
    bytes += entry.model->bytes;
  }
  std::ranges::sort(by_use);
  for (size_t i = 0; i + 1 < by_use.size() && bytes > totals_.budget_bytes; ++i) {
    Drop(by_use[i].second);
    bytes -= dropped_.back()->bytes;
    ++totals_.evictions;
  }

  std::vector<Handle> unused;
  for (Handle& model : dropped_) {
    if (model.use_count() == 1) unused.push_back(std::move(model));
  }
  std::erase(dropped_, nullptr);
  return unused;
}

ServingPolicy::Usage ServingPolicy::usage() const {
  Usage usage = totals_;
  usage.models = std::ssize(entries_);
  for (const auto& [key, entry] : entries_) usage.bytes += entry.model->bytes;
  usage.refused = std::ssize(refusals_);
  return usage;
}

}  // namespace maitre
