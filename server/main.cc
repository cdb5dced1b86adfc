// maitre-server: starts its parts in order, keeps them in step with the database, and stops them in
// reverse on SIGTERM or SIGINT.
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>

#include "absl/time/clock.h"
#include "engine/records/status.h"
#include "server/log.h"
#include "server/operations/runner.h"
#include "server/operations/worker.h"
#include "server/options.h"
#include "server/plugin_folders.h"
#include "server/rpc/endpoint.h"
#include "server/serving/loaded_models.h"
#include "storage/change_listener.h"
#include "storage/migrations.h"
#include "storage/private_postgres.h"
#include "storage/queue.h"

namespace maitre {
namespace {

// How soon a lapsed lease is noticed, or a change whose notification was lost.
constexpr absl::Duration kPollPeriod = absl::Seconds(2);
// How soon a stop signal is noticed if it went to another thread.
constexpr absl::Duration kSignalPeriod = absl::Milliseconds(200);

std::atomic<bool> stop_signalled = false;

// A second signal ends the process at once.
void HandleSignals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_signalled = true; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If it came to us ignored, children would leave no exit status.
}

// Runs until a stop signal. `postgres` is null if the database is not ours.
void FollowDatabase(const std::string& url, storage::PrivatePostgres* postgres, Runner& runner,
                    PluginFolders& plugins, LoadedModels& models) {
  storage::ChangeListener changes(url);
  absl::Time next_poll = absl::Now();
  bool reachable = true;
  while (!stop_signalled) {
    const bool changed = changes.Wait(kSignalPeriod);
    if (stop_signalled || (!changed && absl::Now() < next_poll)) continue;
    if (postgres && !postgres->running()) {
      LogWarning("PostgreSQL has stopped; starting it again");
      if (const absl::Status started = postgres->Start(); !started.ok()) {
        LogWarning(started.message());
      }
    }
    plugins.Scan();
    runner.Wake();
    const absl::Status status = models.Refresh();
    if (status.ok() && !reachable) LogInfo("the database is back");
    if (!status.ok() && reachable) LogWarning(status.message());
    reachable = status.ok();
    next_poll = absl::Now() + kPollPeriod;
  }
}

absl::Status Serve(const Options& options) {
  HandleSignals();
  ASSIGN_OR_RETURN(const auto plugins, PluginFolders::Open(options.plugin_folders));

  std::unique_ptr<storage::PrivatePostgres> postgres;
  if (!options.database_url) {
    LogInfo(absl::StrCat("keeping data in ", options.data_dir.string()));
    ASSIGN_OR_RETURN(postgres, storage::PrivatePostgres::Open(options.data_dir));
  }
  storage::Database database(postgres ? postgres->url() : *options.database_url);
  RETURN_IF_ERROR(storage::Migrate(database));
  // No other server uses a private database, so what it shows as running has died.
  if (postgres) RETURN_IF_ERROR(storage::ExpireLeases(database));

  LoadedModels models(database, *plugins, options.model_memory_bytes);
  ASSIGN_OR_RETURN(const auto endpoint, Endpoint::Listen(options, database, *plugins, models));
  Runner runner(database.url(), *plugins, options.workers);
  std::cout << endpoint->Announcement() << std::flush;

  FollowDatabase(database.url(), postgres.get(), runner, *plugins, models);
  LogInfo("stopping");
  return absl::OkStatus();
}

}  // namespace
}  // namespace maitre

int main(int argc, char** argv) {
  if (argc > 1 && absl::string_view(argv[1]) == maitre::kWorkerFlag) {
    return maitre::RunWorker({argv + 2, argv + argc});
  }
  if (argc == 3 && absl::string_view(argv[1]) == maitre::kTryPluginFlag) {
    return maitre::TryPlugin(argv[2]);
  }
  const std::variant<maitre::Options, int> parsed = maitre::ParseOptions(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const auto& options = std::get<maitre::Options>(parsed);
  const absl::Status status =
      options.backups.asked() ? maitre::BackUpOrRestore(options) : maitre::Serve(options);
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << "maitre-server: " << status.message() << "\n";
  return EXIT_FAILURE;
}
