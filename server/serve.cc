#include "server/serve.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <thread>

#include "absl/time/time.h"
#include "base/status.h"
#include "server/log.h"
#include "server/operations/capacity.h"
#include "server/operations/runner.h"
#include "server/plugin_folders.h"
#include "server/retention/pruning.h"
#include "server/rpc/endpoint.h"
#include "server/serving/loaded_models.h"
#include "server/serving/stored_models.h"
#include "server/stop_signal.h"
#include "storage/admin/migrations.h"
#include "storage/admin/private_postgres.h"
#include "storage/operations/queue.h"
#include "storage/postgres/change_listener.h"
#include "storage/writes/receipts.h"

namespace maitre {
namespace {

using Clock = std::chrono::steady_clock;

// How soon a lapsed lease is noticed, or a change whose notification was lost.
constexpr std::chrono::seconds kPollPeriod(2);
// How soon the end of a drain is noticed.
constexpr absl::Duration kStopPeriod = absl::Milliseconds(100);
// The time allowed for the rest of a shutdown, after the drain. Only a database or a plugin that
// hangs takes so long.
constexpr absl::Duration kLongestExit = absl::Seconds(30);

// Keeps the server in step with the database until `drained`. `postgres` is null if the database is
// not ours.
void FollowDatabase(storage::Database& database, storage::PrivatePostgres* postgres, Runner& runner,
                    LoadedModels& models, Endpoint& endpoint, const std::atomic<bool>& drained) {
  storage::ChangeListener changes(database.url());
  Clock::time_point next_poll = Clock::now();
  bool reachable = true;
  while (!drained) {
    const bool changed = changes.Wait(kStopPeriod);
    const bool poll_due = Clock::now() >= next_poll;
    if (drained || (!changed && !poll_due)) continue;
    if (postgres && !postgres->running()) {
      LogWarning("PostgreSQL has stopped; starting it again");
      if (const absl::Status started = postgres->Start(); !started.ok()) {
        LogWarning(started.message());
      }
    }
    runner.Wake();
    const absl::Status status = models.Refresh();
    if (status.ok() && !reachable) LogInfo("the database is back");
    if (!status.ok() && reachable) LogWarning(status.message());
    reachable = status.ok();
    endpoint.NoteDatabase(status);
    if (!poll_due) continue;
    if (reachable) storage::ForgetOldReceipts(database).IgnoreError();
    next_poll = Clock::now() + kPollPeriod;
  }
}

}  // namespace

absl::Status Serve(const Options& options) {
  CatchStopSignals();
  std::signal(SIGPIPE, SIG_IGN);
  // gRPC would write a line of its own for every stranger's failed handshake.
  setenv("GRPC_VERBOSITY", "NONE", /*overwrite=*/0);
  ASSIGN_OR_RETURN(const Credentials credentials, Credentials::Load(options));
  if (options.exposed) LogWarning("other machines can reach this server without TLS and tokens");
  ASSIGN_OR_RETURN(const auto plugins, PluginFolders::Open(options.plugin_folders));

  std::unique_ptr<storage::PrivatePostgres> postgres;
  if (!options.database_url) {
    LogInfo("keeping data in a folder", {{"path", options.data_dir.string()}});
    ASSIGN_OR_RETURN(postgres, storage::PrivatePostgres::Open(options.data_dir));
  }
  const Capacity capacity = Capacity::OfMachine().WithinControlGroups();
  storage::Database database(postgres ? postgres->url() : *options.database_url,
                             options.database_connections, capacity.cores);
  RETURN_IF_ERROR(storage::Migrate(database));
  // No other server uses a private database, so what it shows as running has died.
  if (postgres) RETURN_IF_ERROR(storage::ExpireLeases(database));

  StoredModels stored_models(database, *plugins);
  // Operations may take three quarters of the memory, and the server needs some for its other work.
  LoadedModels models(stored_models, options.model_memory_bytes > 0 ? options.model_memory_bytes
                                                                    : capacity.memory_bytes / 5);
  ASSIGN_OR_RETURN(const auto endpoint,
                   Endpoint::Listen(options, credentials, database, *plugins, models));
  Runner runner(database.url(), *plugins, models.traffic(), options.workers);
  const std::jthread pruner(
      [&](const std::stop_token& stop) { KeepPruning(stop, database, models); });
  std::cout << endpoint->Announcement() << std::flush;

  std::atomic<bool> drained = false;
  const std::jthread drainer([&] {
    AwaitStopSignal();
    LogInfo("stopping");
    ExitAtLatestIn(options.drain_delay + options.drain_timeout + kLongestExit);
    endpoint->Drain();
    drained = true;
  });
  FollowDatabase(database, postgres.get(), runner, models, *endpoint, drained);
  return absl::OkStatus();
}

}  // namespace maitre
