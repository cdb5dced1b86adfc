#include <set>
#include <string>

#include "absl/time/clock.h"
#include "maitre/v1/learning_service.pb.h"
#include "server/operations/submit.h"
#include "server/rpc/services.h"
#include "storage/operations/operations.h"

namespace maitre {
namespace {

// Watching polls, because the operation may be running under any server.
constexpr absl::Duration kWatchPeriod = absl::Milliseconds(25);
// From this progress on, it polls five times as often.
constexpr double kNearlyDone = 0.97;

// Returns the same operation, once this server is serving any model that it has trained.
absl::StatusOr<v1::Operation> Served(const Backend& backend,
                                     absl::StatusOr<v1::Operation> operation) {
  if (operation.ok() && operation->has_model())
    backend.models.CatchUpOnVersion(operation->model().name(), operation->model().version());
  return operation;
}

absl::Status Watch(const Backend& backend, int32_t id, Stream& stream) {
  std::string sent;
  while (!stream.abandoned() && !backend.stopping.stop_requested()) {
    ASSIGN_OR_RETURN(const auto operation,
                     Served(backend, storage::GetOperation(backend.database, id)));
    // Equal messages with maps in them can differ in their bytes, but not in their text.
    if (std::string now = operation.ShortDebugString(); now != sent) {
      stream.Write(operation);
      sent = std::move(now);
    }
    if (operation.done()) return absl::OkStatus();
    absl::SleepFor(operation.progress() > kNearlyDone ? kWatchPeriod / 5 : kWatchPeriod);
  }
  return absl::UnavailableError(
      "the server is stopping; the operation will run again when it is back");
}

absl::StatusOr<v1::ListOperationsResponse> List(const Backend& backend,
                                                const v1::ListOperationsRequest& request) {
  ASSIGN_OR_RETURN(auto page, storage::ListOperations(backend.database, request));
  // Catching up on the newest version of a name covers its older versions too.
  std::set<std::string> names;
  for (const v1::Operation& each : page.operations()) {
    if (each.has_model() && names.insert(each.model().name()).second)
      backend.models.CatchUpOnVersion(each.model().name(), each.model().version());
  }
  return page;
}

}  // namespace

void AddLearningService(const Backend& backend, Handlers& handlers) {
  storage::Database& database = backend.database;
  Service service(handlers, "maitre.v1.LearningService");
  service.Add("Train", [&](const v1::TrainRequest& request) {
    return Served(backend, Submit(database, *backend.plugins.Scan(), request));
  });
  service.Add("Evaluate", [&](const v1::EvaluateRequest& request) {
    return Served(backend, Submit(database, *backend.plugins.Scan(), request));
  });
  service.Add("GetOperation", [&](const v1::GetOperationRequest& request) {
    return Served(backend, storage::GetOperation(database, request.id()));
  });
  service.Add("WatchOperation", [&](const v1::WatchOperationRequest& request, Stream& stream) {
    return Watch(backend, request.id(), stream);
  });
  service.Add("ListOperations",
              [&](const v1::ListOperationsRequest& request) { return List(backend, request); });
  service.Add("CancelOperation", [&](const v1::CancelOperationRequest& request) {
    return Served(backend, storage::CancelOperation(database, request.id()));
  });
  service.Add("DeleteOperation", [&](const v1::DeleteOperationRequest& request) {
    return AsEmpty(storage::DeleteOperation(database, request.id()));
  });
}

}  // namespace maitre
