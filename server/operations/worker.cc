#include "server/operations/worker.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <new>

#include "absl/strings/numbers.h"
#include "engine/hours/training_choice.h"
#include "engine/learning.h"
#include "engine/presets.h"
#include "engine/records/status.h"
#include "server/log.h"
#include "server/operations/materials.h"
#include "server/operations/progress_writer.h"
#include "storage/datasets.h"

namespace maitre {
namespace {

// Other users can read a command line, and the URL may hold a password.
constexpr char kDatabaseVariable[] = "MAITRE_WORKER_DATABASE";

constexpr int kNiceness = 10;

// The shares of an operation's progress before and after the engine's part.
constexpr double kLoaded = 0.05;
constexpr double kLearned = 0.98;

// Makes this process give way to the server: for time, and when memory runs out.
void GiveWay() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "maitre-worker");
  // Linux keeps a priority for each thread, and libraries have started some already.
  setpriority(PRIO_PGRP, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = std::min<rlim_t>(data.rlim_cur, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  setrlimit(RLIMIT_DATA, &data);
}

// Where hours are learned from a sample of the restaurants, the others' reviews stay on disk.
absl::StatusOr<Snapshot> LoadNeeded(storage::Database& database, const Registry& registry,
                                    const v1::Operation& request, storage::DatasetRevision data) {
  if (request.train().task() != v1::HOURS) return storage::LoadSnapshot(database, data);
  ASSIGN_OR_RETURN(const Recipe recipe, RecipeOf(registry, v1::HOURS, request.train().candidate()));
  ASSIGN_OR_RETURN(const auto stored, storage::LoadBusinesses(database, data));
  std::vector<const v1::Business*> businesses;
  for (const storage::ListedBusiness& each : stored) businesses.push_back(&each.business);
  const std::optional<std::vector<std::string>> sample = TrainingSample(recipe, businesses);
  return sample ? storage::LoadSnapshot(database, data, *sample)
                : storage::LoadSnapshot(database, data);
}

absl::Status Work(storage::Database& database, absl::Span<const std::filesystem::path> plugins,
                  storage::Attempt attempt) try {
  ProgressWriter writer(database, attempt);
  const Progress progress = writer.progress();
  progress.Report("loading reviews", 0);
  ASSIGN_OR_RETURN(const Registry registry, Registry::Load(plugins));
  ASSIGN_OR_RETURN(const auto assignment, storage::ReadAssignment(database, attempt));
  ASSIGN_OR_RETURN(const Snapshot snapshot,
                   LoadNeeded(database, registry, assignment.request, assignment.data));

  const v1::Operation& request = assignment.request;
  const Progress learning = progress.Part(kLoaded, kLearned);
  const auto announce_storing = [&] {
    progress.Report("storing the result", kLearned);
    writer.Flush();
  };
  if (request.has_train()) {
    ASSIGN_OR_RETURN(const TrainedModel model,
                     Train(registry, request.train(), snapshot, learning));
    announce_storing();
    return storage::PublishModel(database, attempt, model.description, model.artifact);
  }
  ASSIGN_OR_RETURN(const Materials materials, LoadMaterials(database, request.evaluate()));
  std::vector<v1::HeldOutReview> kept;
  ASSIGN_OR_RETURN(v1::Evaluation evaluation,
                   Evaluate(registry, request.evaluate(), snapshot, learning, materials, &kept));
  announce_storing();
  return storage::PublishEvaluation(database, attempt, std::move(evaluation), kept);
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError(
      "the operation ran out of memory; use a smaller recipe or dataset, or a larger machine");
}

}  // namespace

storage::Command WorkerCommand(const std::string& database_url,
                               absl::Span<const std::filesystem::path> plugin_folders,
                               storage::Attempt attempt) {
  // This path names the running build even after an upgrade has replaced the file.
  storage::Command command = {
      .arguments = {"/proc/self/exe", kWorkerFlag, absl::StrCat(attempt.operation_id),
                    absl::StrCat(attempt.number)},
      .environment = {absl::StrCat(kDatabaseVariable, "=", database_url)},
      .descriptors = {{STDERR_FILENO, STDOUT_FILENO}}};
  command.arguments.insert(command.arguments.end(), plugin_folders.begin(), plugin_folders.end());
  return command;
}

int RunWorker(const std::vector<std::string>& arguments) {
  const char* url = std::getenv(kDatabaseVariable);
  storage::Attempt attempt;
  if (url == nullptr || arguments.size() < 2 ||
      !absl::SimpleAtoi(arguments[0], &attempt.operation_id) ||
      !absl::SimpleAtoi(arguments[1], &attempt.number)) {
    LogWarning(absl::StrCat(kWorkerFlag, " is only for the server's own use; leave it out"));
    return EXIT_FAILURE;
  }
  GiveWay();
  storage::Database database(url);
  const std::vector<std::filesystem::path> plugins(arguments.begin() + 2, arguments.end());
  absl::Status status = Work(database, plugins, attempt);
  if (!status.ok() && !absl::IsUnavailable(status)) {
    status = storage::Fail(database, attempt, status);
  }
  if (status.ok() || absl::IsAborted(status)) return kWorkerRecorded;
  LogWarning(At(absl::StrCat("operation ", attempt.operation_id), status).message());
  return absl::IsUnavailable(status) ? kWorkerLostDatabase : EXIT_FAILURE;
}

}  // namespace maitre
