#include "storage/writes/write_queue.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_set.h"
#include "base/status.h"
#include "storage/names.h"
#include "storage/postgres/interruption.h"
#include "storage/writes/turns.h"

namespace maitre::storage {
namespace {

// The line for scans. No dataset has this name.
constexpr char kScans[] = "";

}  // namespace

absl::StatusOr<v1::ImportSummary> WriteQueue::Write(const SmallWrite& write) {
  RETURN_IF_ERROR(CheckName("dataset", write.dataset));
  Waiter waiter{.write = &write, .stop = Interruption::Current()};
  RETURN_IF_ERROR(Wait(write.dataset, waiter));
  if (!waiter.outcome) {
    const absl::Cleanup leave = [&] {
      const std::lock_guard lock(mutex_);
      Leave(write.dataset, waiter);
    };
    RETURN_IF_ERROR(Lead(write.dataset));
  }
  return waiter.outcome.value_or(Interruption::Error());
}

absl::Status WriteQueue::RunInTurn(const std::string& dataset,
                                   absl::FunctionRef<absl::Status(Transaction&)> work) {
  RETURN_IF_ERROR(CheckName("dataset", dataset));
  return RunFirst(dataset, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(Transaction transaction, database_.Begin(Access::kWrite));
    RETURN_IF_ERROR(TakeTurn(transaction, dataset));
    return work(transaction);
  });
}

absl::Status WriteQueue::RunScan(absl::FunctionRef<absl::Status()> scan) {
  return RunFirst(kScans, scan);
}

absl::Status WriteQueue::RunFirst(const std::string& line, absl::FunctionRef<absl::Status()> work) {
  Waiter waiter{.stop = Interruption::Current()};
  RETURN_IF_ERROR(Wait(line, waiter));
  const absl::Cleanup leave = [&] {
    const std::lock_guard lock(mutex_);
    Leave(line, waiter);
  };
  return work();
}

absl::Status WriteQueue::Wait(const std::string& dataset, Waiter& waiter) {
  std::unique_lock lock(mutex_);
  std::list<Waiter*>& line = lines_[dataset];
  if (line.size() >= longest_line_) {
    return absl::ResourceExhaustedError(absl::StrCat(
        longest_line_, " writes are waiting",
        dataset == kScans ? "" : " for the dataset \"" + dataset + "\"", "; retry later"));
  }
  line.push_back(&waiter);
  // An empty line is deleted, so `line` may be used only while this waiter is still in it.
  const auto is_due = [&] { return waiter.outcome || line.front() == &waiter; };
  if (waiter.wake.wait(lock, waiter.stop, is_due)) return absl::OkStatus();
  if (waiter.taken) {
    waiter.wake.wait(lock, is_due);
    return absl::OkStatus();
  }
  Leave(dataset, waiter);
  return Interruption::Error();
}

std::vector<WriteQueue::Waiter*> WriteQueue::TakeGroup(const std::string& dataset) {
  std::vector<Waiter*> group;
  absl::flat_hash_set<absl::string_view> request_ids;
  const std::lock_guard lock(mutex_);
  for (Waiter* waiter : lines_.at(dataset)) {
    if (waiter->write == nullptr) break;
    if (waiter->stop.stop_requested()) continue;
    // A retry that has caught up with its first request waits for the next group, which finds the
    // first one's answer.
    const Receipt& receipt = waiter->write->receipt;
    if (!receipt.empty() && !request_ids.insert(receipt.request_id).second) break;
    waiter->taken = true;
    group.push_back(waiter);
  }
  return group;
}

absl::Status WriteQueue::Lead(const std::string& dataset) {
  const Interruption none;  // The others' writes must not fail if this caller gives up.
  ASSIGN_OR_RETURN(Transaction transaction, database_.Begin(Access::kWrite));
  RETURN_IF_ERROR(TakeTurn(transaction, dataset));
  const std::vector<Waiter*> group = TakeGroup(dataset);
  if (group.empty()) return absl::OkStatus();
  // The others get this if an allocation fails, and would otherwise wait for ever.
  absl::StatusOr<std::vector<absl::StatusOr<v1::ImportSummary>>> outcomes =
      absl::UnavailableError("the write was cut off; retry with the same request_id");
  const absl::Cleanup answer = [&] {
    const std::lock_guard lock(mutex_);
    const Waiter* leader = lines_.at(dataset).front();
    for (size_t i = 0; i < group.size(); ++i) {
      group[i]->outcome = outcomes.ok() ? std::move((*outcomes)[i]) : outcomes.status();
      if (group[i] == leader) continue;
      Leave(dataset, *group[i]);
      group[i]->wake.notify_one();
    }
  };
  std::vector<const SmallWrite*> writes;
  for (const Waiter* waiter : group) writes.push_back(waiter->write);
  outcomes = CommitTogether(transaction, writes);
  return absl::OkStatus();
}

void WriteQueue::Leave(const std::string& dataset, Waiter& waiter) {
  const auto line = lines_.find(dataset);
  const bool was_first = line->second.front() == &waiter;
  line->second.remove(&waiter);
  if (line->second.empty()) {
    lines_.erase(line);
  } else if (was_first) {
    line->second.front()->wake.notify_one();
  }
}

}  // namespace maitre::storage
