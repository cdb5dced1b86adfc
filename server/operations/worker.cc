#include "server/operations/worker.h"

#include <sys/prctl.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <new>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "base/status.h"
#include "engine/hours/training_choice.h"
#include "engine/learning.h"
#include "engine/presets.h"
#include "engine/records/steady_time.h"
#include "engine/taste/evaluation/stored_answers.h"
#include "server/log.h"
#include "server/operations/core_sharing.h"
#include "server/operations/own_memory.h"
#include "server/operations/progress_writer.h"
#include "server/operations/retrain.h"
#include "server/plugin_folders.h"
#include "server/serving/loaded_model.h"
#include "storage/datasets/datasets.h"
#include "storage/models/inventory.h"
#include "storage/models/models.h"

namespace maitre {
namespace {

// Other users can read a command line, and the URL may hold a password.
constexpr char kDatabaseVariable[] = "MAITRE_WORKER_DATABASE";

// Long enough for PostgreSQL to restart, or for a standby to take over.
constexpr absl::Duration kLongestOutage = absl::Minutes(2);
constexpr absl::Duration kReconnectPeriod = absl::Milliseconds(250);

// Reviews are found by index only for fewer than one business in this many, as a scan is quicker.
constexpr size_t kScanOneIn = 4;

// The shares of an operation's progress before and after the engine's part.
constexpr double kLoaded = 0.05;
constexpr double kLearned = 0.98;

// Repeats a step while the database is away, so that a restart does not cost the work so far. A
// write that had committed before the connection broke is not made twice, as its attempt is then
// over.
template <typename Step>
auto RetryDuringOutage(const Step& step) {
  const absl::Duration deadline = SteadyNow() + kLongestOutage;
  for (bool first = true;; first = false) {
    auto result = step();
    absl::Status status;
    if constexpr (std::is_same_v<decltype(result), absl::Status>) {
      status = result;
    } else {
      status = result.status();
    }
    if (!absl::IsUnavailable(status) || SteadyNow() > deadline) return result;
    if (first) LogWarning(At("a worker is waiting for the database", status).message());
    absl::SleepFor(kReconnectPeriod);
  }
}

using LaterRegistry = std::shared_future<absl::StatusOr<Registry>>;

// Plugins take as long to load as 20,000 reviews do, so they load beside them.
LaterRegistry StartLoading(absl::Span<const int> plugins) {
  return std::async(std::launch::async, [plugins]() -> absl::StatusOr<Registry> {
    Registry registry;
    for (const int copy : plugins) RETURN_IF_ERROR(registry.Add(PathOfCopy(copy)));
    return registry;
  });
}

// Hours are learned from some of the restaurants, and the others' reviews are left out.
absl::StatusOr<Snapshot> LoadNeeded(storage::Database& database, const LaterRegistry& registry,
                                    const v1::Operation& request, storage::DatasetRevision data) {
  const v1::Task task = request.has_train() ? request.train().task() : request.evaluate().task();
  if (task != v1::HOURS) return storage::LoadSnapshot(database, data);
  if (!request.has_train() || request.train().promote_unless_worse())
    return storage::LoadReviews(database, data);
  ASSIGN_OR_RETURN(const Snapshot listings, storage::LoadListings(database, data));
  RETURN_IF_ERROR(registry.get().status());
  ASSIGN_OR_RETURN(const Recipe recipe,
                   RecipeOf(*registry.get(), v1::HOURS, request.train().candidate()));
  const std::vector<std::string> needed = NeededForTraining(recipe, listings.businesses());
  return kScanOneIn * needed.size() < listings.businesses().size()
             ? storage::LoadSnapshot(database, data, needed)
             : storage::ScanSnapshot(database, data, needed);
}

// Loads the test dataset and the stored models that an evaluation names.
absl::StatusOr<Materials> LoadMaterials(storage::Database& database,
                                        const v1::EvaluateRequest& request) {
  Materials materials;
  if (const v1::HoursProtocol& protocol = request.protocol().hours(); protocol.has_test_dataset()) {
    ASSIGN_OR_RETURN(const auto dataset, storage::GetDataset(database, protocol.test_dataset()));
    ASSIGN_OR_RETURN(materials.test_data, storage::LoadReviews(database, dataset.newest()));
    materials.test_dataset_id = dataset.newest().dataset_id;
    materials.test_revision = dataset.newest().revision;
  }
  for (const v1::Candidate& candidate : request.candidates()) {
    if (!candidate.has_model()) continue;
    ASSIGN_OR_RETURN(const auto name, storage::ModelName::Parse(candidate.model()));
    ASSIGN_OR_RETURN(const v1::Model description, storage::GetModel(database, name));
    ASSIGN_OR_RETURN(const auto inventory, storage::Inventory::Read(database));
    const storage::Inventory::Model* stored = inventory.Find(name);
    if (stored == nullptr) return name.NotFound();
    Materials::Model& model = materials.models[candidate.model()];
    model.recipe = description.recipe();
    ASSIGN_OR_RETURN(model.artifact, storage::LoadArtifact(database, stored->id));
    if (request.task() != v1::TASTE) continue;
    const storage::DatasetRevision data = {description.dataset_id(), description.revision()};
    ASSIGN_OR_RETURN(const Snapshot trained_on, storage::LoadRatings(database, data));
    AddVisits(trained_on, materials.seen_visits);
  }
  return materials;
}

absl::Status Work(storage::Database& database, absl::Span<const int> plugins,
                  storage::Attempt attempt) try {
  const LaterRegistry loading = StartLoading(plugins);
  ProgressWriter writer(database, attempt);
  const Progress progress = writer.progress();
  progress.Report("loading reviews", 0);
  ASSIGN_OR_RETURN(const auto assignment,
                   RetryDuringOutage([&] { return storage::ReadAssignment(database, attempt); }));
  const v1::Operation& request = assignment.request;
  const bool retraining = request.train().promote_unless_worse();
  if (retraining) {
    RETURN_IF_ERROR(loading.get().status());
    ASSIGN_OR_RETURN(const std::optional<v1::Model> same, RetryDuringOutage([&] {
                       return FindSameVersion(database, *loading.get(), assignment);
                     }));
    if (same)
      return RetryDuringOutage([&] { return storage::PublishUpToDate(database, attempt, *same); });
  }
  ASSIGN_OR_RETURN(Snapshot snapshot, RetryDuringOutage([&] {
                     return LoadNeeded(database, loading, request, assignment.data);
                   }));
  RETURN_IF_ERROR(loading.get().status());
  const Registry& registry = *loading.get();

  const Progress learning = progress.Part(kLoaded, kLearned);
  const auto announce_storing = [&] {
    progress.Report("storing the result", kLearned);
    writer.Flush();
  };
  if (retraining) {
    ASSIGN_OR_RETURN(std::optional<LiveVersion> live,
                     RetryDuringOutage([&] { return LiveVersion::Load(database, assignment); }));
    ASSIGN_OR_RETURN(
        const storage::Retrained retrained,
        Retrain(registry, request.train(), std::move(snapshot), std::move(live), learning));
    announce_storing();
    return RetryDuringOutage(
        [&] { return storage::PublishRetrained(database, attempt, retrained); });
  }
  if (request.has_train()) {
    ASSIGN_OR_RETURN(const TrainedModel model,
                     Train(registry, request.train(), std::move(snapshot), learning));
    announce_storing();
    return RetryDuringOutage([&] {
      return storage::PublishModel(database, attempt, model.description, model.artifact);
    });
  }
  ASSIGN_OR_RETURN(const Materials materials,
                   RetryDuringOutage([&] { return LoadMaterials(database, request.evaluate()); }));
  v1::ExportEvaluationResponse kept;
  ASSIGN_OR_RETURN(
      v1::Evaluation evaluation,
      Evaluate(registry, request.evaluate(), std::move(snapshot), learning, materials, &kept));
  evaluation.set_test_dataset_id(materials.test_dataset_id);
  announce_storing();
  return RetryDuringOutage(
      [&] { return storage::PublishEvaluation(database, attempt, evaluation, kept); });
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError(kOutOfMemory);
}

// OpenBLAS reads these from the environment when it loads.
std::vector<std::string> BlasSettings() {
  // It would start threads that are never used, and that spin for their first 100 ms.
  std::vector<std::string> settings = {"OPENBLAS_NUM_THREADS=1"};
#ifdef __x86_64__
  // Debian's version does not know AMD's processors with AVX-512, and multiplies at half their
  // speed.
  if (__builtin_cpu_supports("avx512vl")) settings.emplace_back("OPENBLAS_CORETYPE=SkylakeX");
#endif
  return settings;
}

}  // namespace

Command WorkerCommand(const std::string& database_url, absl::Span<const int> plugin_copies,
                      const WorkerOptions& options, storage::Attempt attempt) {
  // This path names the running build even after an upgrade has replaced the file.
  Command command = {
      .arguments = {"/proc/self/exe", kWorkerFlag, absl::StrCat(attempt.operation_id),
                    absl::StrCat(attempt.number), absl::StrCat(options.threads),
                    absl::StrCat(options.memory_bytes), absl::StrCat(getpid())},
      .environment = BlasSettings(),
      .descriptors = {{STDERR_FILENO, STDOUT_FILENO}}};
  command.environment.push_back(absl::StrCat(kDatabaseVariable, "=", database_url));
  for (const int copy : plugin_copies) {
    command.descriptors.emplace_back(copy, copy);
    command.arguments.push_back(absl::StrCat(copy));
  }
  return command;
}

int RunWorker(const std::vector<std::string>& arguments) {
  const char* url = std::getenv(kDatabaseVariable);
  storage::Attempt attempt;
  WorkerOptions options;
  pid_t server = 0;
  if (url == nullptr || arguments.size() < 5 ||
      !absl::SimpleAtoi(arguments[0], &attempt.operation_id) ||
      !absl::SimpleAtoi(arguments[1], &attempt.number) ||
      !absl::SimpleAtoi(arguments[2], &options.threads) ||
      !absl::SimpleAtoi(arguments[3], &options.memory_bytes) ||
      !absl::SimpleAtoi(arguments[4], &server)) {
    LogWarning(absl::StrCat(kWorkerFlag, " is only for the server's own use; leave it out"));
    return EXIT_FAILURE;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // No signal comes if the server died before the call above.
  if (getppid() != server) return EXIT_FAILURE;
  prctl(PR_SET_NAME, "maitre-worker");
  AskForLongTimeSlices();
  LimitMemory(options.memory_bytes, kWorkerOutOfMemory);
  storage::Database database(url, storage::Database::kDefaultConnections, options.threads);
  std::vector<int> plugins;
  for (size_t i = 5; i < arguments.size(); ++i) plugins.push_back(std::stoi(arguments[i]));
  const tbb::global_control most(tbb::global_control::max_allowed_parallelism, options.threads);
  absl::Status status =
      tbb::task_arena(options.threads).execute([&] { return Work(database, plugins, attempt); });
  if (IsOutOfMemory(status)) return kWorkerOutOfMemory;
  if (!status.ok() && !absl::IsUnavailable(status)) {
    status = RetryDuringOutage([&] { return storage::Fail(database, attempt, status); });
  }
  if (status.ok() || absl::IsAborted(status)) return kWorkerRecorded;
  LogWarning(At(absl::StrCat("operation ", attempt.operation_id), status).message());
  return absl::IsUnavailable(status) ? kWorkerLostDatabase : EXIT_FAILURE;
}

}  // namespace maitre
