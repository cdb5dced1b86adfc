#include "server/operations/runner.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <optional>
#include <utility>

#include "base/process.h"
#include "base/status.h"
#include "engine/records/steady_time.h"
#include "server/log.h"
#include "server/operations/capacity.h"
#include "server/operations/core_sharing.h"
#include "server/operations/worker.h"
#include "server/stop_signal.h"

namespace maitre {
namespace {

// How often a lease is renewed. A cancelled operation is noticed then, so it runs on no longer.
constexpr absl::Duration kRenewalPeriod = absl::Milliseconds(500);

// The rest of the memory is left to serving and to PostgreSQL.
constexpr double kWorkersShare = 0.75;

WorkerOptions WithDefaults(WorkerOptions options) {
  const Capacity capacity = Capacity::OfMachine().WithinControlGroups();
  if (options.threads == 0) options.threads = capacity.cores;
  if (options.memory_bytes == 0) {
    options.memory_bytes = kWorkersShare * capacity.memory_bytes / std::max(options.count, 1);
  }
  return options;
}

storage::Claimant ThisProcess(const Registry& registry) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  storage::Claimant claimant = {absl::StrCat(host.data(), ":", getpid()), {}};
  for (const v1::Component& each : registry.Describe()) claimant.plugins.insert(each.plugin());
  return claimant;
}

std::string NameOf(storage::Attempt attempt) {
  return absl::StrCat("operation ", attempt.operation_id, ", attempt ", attempt.number);
}

// Where one of these writes fails, the lease lapses and the operation is tried again all the same.

absl::Status HandBack(storage::Database& database, storage::Attempt attempt) {
  storage::GiveUp(database, attempt, /*lapsed=*/false).IgnoreError();
  return absl::OkStatus();
}

absl::Status Retry(storage::Database& database, storage::Attempt attempt, absl::string_view why) {
  LogWarning(absl::StrCat(NameOf(attempt), ": its process ", why));
  storage::GiveUp(database, attempt, /*lapsed=*/true).IgnoreError();
  return absl::OkStatus();
}

absl::Status HandleExit(storage::Database& database, storage::Attempt attempt, Process::Exit exit,
                        const WorkerOptions& options) {
  // A service manager may send SIGTERM to the worker as well when it stops the server. Any other
  // SIGTERM counts as a failed attempt, because a program such as earlyoom would send it each time.
  if (exit.signal == SIGTERM && HasStopSignalCome()) return HandBack(database, attempt);
  if (exit.signal == SIGTERM || exit.signal == SIGKILL)
    return Retry(database, attempt, "was killed");
  switch (exit.code) {
    case kWorkerRecorded:
      return absl::OkStatus();
    case kWorkerLostDatabase:
      return Retry(database, attempt, "lost the database");
    case kWorkerOutOfMemory:
      return absl::ResourceExhaustedError(
          absl::StrCat("the operation needs more than its ", options.memory_bytes >> 20,
                       " MB of memory; use a smaller recipe or dataset, or start maitre-server "
                       "with a larger --worker-memory or fewer --worker-threads"));
    default:
      return absl::InternalError(
          absl::StrCat("the operation's process ended with ", exit.ToString(),
                       "; a plugin in the recipe may be at fault, so see the server's log"));
  }
}

// Waits for the worker to end or its lease to be due for renewal, and chooses its cores meanwhile.
std::optional<Process::Exit> WaitForRenewal(Process& worker, WorkerCores& cores) {
  std::optional<Process::Exit> exit;
  for (const absl::Duration due = SteadyNow() + kRenewalPeriod; !exit && SteadyNow() < due;) {
    cores.Adjust(worker.id());
    exit = worker.Wait(WorkerCores::kPeriod);
  }
  return exit;
}

}  // namespace

Runner::Runner(const std::string& database_url, const PluginFolders& plugins,
               const Traffic& traffic, WorkerOptions options)
    : database_(database_url, options.count),
      plugins_(plugins),
      traffic_(traffic),
      options_(WithDefaults(options)) {
  if (options_.count == 0) return;
  LogInfo(absl::StrCat("running operations ", options_.count, " at a time, each with ",
                       options_.threads, " threads and ", options_.memory_bytes >> 20, " MB"));
  for (int i = 0; i < options_.count; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) { Run(stop); });
  }
}

// All stop before any is joined, or one would take up what another has just handed back.
Runner::~Runner() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Runner::Wake() {
  const std::lock_guard lock(mutex_);
  ++wakings_;
  woken_.notify_all();
}

void Runner::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const uint64_t wakings = wakings_;
    leases_.Check(database_).IgnoreError();
    const auto claimed = storage::Claim(database_, ThisProcess(*plugins_.registry()));
    if (!claimed.ok() || !*claimed) {
      std::unique_lock lock(mutex_);
      woken_.wait(lock, stop, [&] { return wakings_ != wakings; });
      continue;
    }
    const storage::Attempt attempt = **claimed;
    LogInfo(absl::StrCat(NameOf(attempt), ": started"));
    if (const absl::Status status = Supervise(attempt, stop); !status.ok()) {
      LogWarning(At(NameOf(attempt), status).message());
      storage::Fail(database_, attempt, status).IgnoreError();
    }
    LogInfo(absl::StrCat(NameOf(attempt), ": over"));
  }
}

absl::Status Runner::Supervise(storage::Attempt attempt, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(Process worker, Process::Spawn(WorkerCommand(database_.url(), plugins_.copies(),
                                                                options_, attempt)));
  WorkerCores cores(traffic_);
  absl::Duration last_seen_running = SteadyNow();
  absl::Duration last_seen_progress = SteadyNow();
  std::string progress_stamp;
  while (true) {
    const std::optional<Process::Exit> exit = WaitForRenewal(worker, cores);
    if (exit) return HandleExit(database_, attempt, *exit, options_);
    if (stop.stop_requested()) return HandBack(database_, attempt);

    if (!worker.paused()) last_seen_running = SteadyNow();
    if (SteadyNow() - last_seen_running > storage::kLease) {
      return Retry(database_, attempt, "was paused for longer than its lease");
    }
    const absl::StatusOr<std::string> stamp = storage::Renew(database_, attempt);
    // The operation is done, has been cancelled, or has passed to another attempt.
    if (absl::IsAborted(stamp.status())) return absl::OkStatus();
    // A worker cannot report while the database is away, so that time does not count.
    if (!stamp.ok() || std::exchange(progress_stamp, *stamp) != *stamp)
      last_seen_progress = SteadyNow();
    if (SteadyNow() - last_seen_progress > options_.longest_silence) {
      return absl::DeadlineExceededError(absl::StrCat(
          "the operation made no progress for ", absl::FormatDuration(options_.longest_silence),
          "; a plugin in the recipe may hang. If it is only slow, start maitre-server with a "
          "longer --worker-timeout"));
    }
  }
}

}  // namespace maitre
