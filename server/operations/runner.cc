#include "server/operations/runner.h"

#include <csignal>
#include <optional>
#include <utility>

#include "engine/records/status.h"
#include "server/log.h"
#include "server/operations/worker.h"
#include "storage/process.h"

namespace maitre {
namespace {

using storage::Process;

// Also the longest that a cancelled operation runs on.
constexpr absl::Duration kRenewalPeriod = absl::Milliseconds(500);

// A worker that reports nothing for this long is taken to hang.
constexpr absl::Duration kLongestSilence = absl::Minutes(60);

absl::Status CrashError(const Process::Exit& exit) {
  return absl::InternalError(absl::StrCat(
      "the operation's process ended with ", exit.ToString(), "; ",
      exit.signal == SIGKILL ? "the machine may have run out of memory"
                             : "a plugin in the recipe may be at fault, so see the server's log"));
}

}  // namespace

Runner::Runner(storage::Database& database, std::vector<std::filesystem::path> plugin_folders)
    : database_(database),
      plugin_folders_(std::move(plugin_folders)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void Runner::Wake() {
  const std::lock_guard lock(mutex_);
  awake_ = true;
  woken_.notify_one();
}

void Runner::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const absl::StatusOr<std::optional<storage::Attempt>> claimed = storage::Claim(database_);
    if (!claimed.ok() || !*claimed) {
      std::unique_lock lock(mutex_);
      woken_.wait(lock, stop, [this] { return std::exchange(awake_, false); });
      continue;
    }
    const storage::Attempt attempt = **claimed;
    const std::string name = absl::StrCat("operation ", attempt.operation_id);
    LogInfo(absl::StrCat(name, ": starting attempt ", attempt.number));
    const absl::Status status = Supervise(attempt, stop);
    if (!status.ok()) {
      LogWarning(At(name, status).message());
      // If this fails too, the lease lapses and the operation is tried again.
      storage::Fail(database_, attempt, status).IgnoreError();
    }
    LogInfo(absl::StrCat(name, ": attempt ", attempt.number, " is over"));
  }
}

absl::Status Runner::Supervise(storage::Attempt attempt, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(Process worker,
                   Process::Spawn(WorkerCommand(database_.url(), plugin_folders_, attempt)));
  while (true) {
    const std::optional<Process::Exit> exit = worker.Wait(kRenewalPeriod);
    // A service manager sends SIGTERM to the worker as well when it stops the server.
    if (stop.stop_requested() || (exit && exit->signal == SIGTERM)) {
      storage::Release(database_, attempt).IgnoreError();
      return absl::OkStatus();
    }
    if (exit) {
      const bool orderly = exit->code == kWorkerRecorded || exit->code == kWorkerLostDatabase;
      return orderly ? absl::OkStatus() : CrashError(*exit);
    }
    const absl::StatusOr<absl::Duration> silence = storage::Renew(database_, attempt);
    if (absl::IsAborted(silence.status())) return absl::OkStatus();  // Done, or cancelled.
    if (silence.ok() && *silence > kLongestSilence) {
      return absl::DeadlineExceededError(absl::StrCat("the operation made no progress for ",
                                                      absl::FormatDuration(kLongestSilence),
                                                      "; a plugin in the recipe may hang"));
    }
  }
}

}  // namespace maitre
