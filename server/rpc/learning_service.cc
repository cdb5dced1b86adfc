#include <set>
#include <string>

#include "absl/time/clock.h"
#include "maitre/v1/learning_service.grpc.pb.h"
#include "server/operations/submit.h"
#include "server/rpc/paging.h"
#include "server/rpc/services.h"
#include "server/rpc/status.h"
#include "storage/operations/operations.h"

namespace maitre {
namespace {

using grpc::ServerContext;

// Watching polls, because the operation may be running under any server.
constexpr absl::Duration kWatchPeriod = absl::Milliseconds(25);
// From this progress on, the end is watched for more closely.
constexpr double kNearlyDone = 0.97;

class LearningService final : public v1::LearningService::Service {
 public:
  explicit LearningService(const Backend& backend) : backend_(backend) {}

  grpc::Status Train(ServerContext*, const v1::TrainRequest* request,
                     v1::Operation* response) override {
    return Reply(Served(Submit(backend_.database, *backend_.plugins.Scan(), *request)), response);
  }

  grpc::Status Evaluate(ServerContext*, const v1::EvaluateRequest* request,
                        v1::Operation* response) override {
    return Reply(Served(Submit(backend_.database, *backend_.plugins.Scan(), *request)), response);
  }

  grpc::Status GetOperation(ServerContext*, const v1::GetOperationRequest* request,
                            v1::Operation* response) override {
    return Reply(Served(storage::GetOperation(backend_.database, request->id())), response);
  }

  grpc::Status WatchOperation(ServerContext* context, const v1::WatchOperationRequest* request,
                              grpc::ServerWriter<v1::Operation>* writer) override {
    std::string sent;
    while (!context->IsCancelled() && !backend_.stopping.stop_requested()) {
      const auto operation = Served(storage::GetOperation(backend_.database, request->id()));
      if (!operation.ok()) return ToGrpc(operation.status());
      // Equal messages with maps in them can differ in their bytes, but not in their text.
      if (std::string now = operation->ShortDebugString(); now != sent) {
        writer->Write(*operation);
        sent = std::move(now);
      }
      if (operation->done()) return grpc::Status::OK;
      absl::SleepFor(operation->progress() > kNearlyDone ? kWatchPeriod / 5 : kWatchPeriod);
    }
    return {grpc::StatusCode::UNAVAILABLE,
            "the server is stopping; the operation will run again when it is back"};
  }

  grpc::Status ListOperations(ServerContext*, const v1::ListOperationsRequest* request,
                              v1::ListOperationsResponse* response) override {
    auto page =
        storage::ListOperations(backend_.database, request->page_size(), request->page_token());
    if (page.ok()) {
      // One refresh covers them all, so only the newest model of each name is looked at.
      std::set<std::string> names;
      for (const v1::Operation& each : page->items) {
        if (each.has_model() && names.insert(each.model().name()).second)
          AwaitServing(each.model());
      }
    }
    return ReplyWithPage(std::move(page), response, response->mutable_operations());
  }

  grpc::Status CancelOperation(ServerContext*, const v1::CancelOperationRequest* request,
                               v1::Operation* response) override {
    return Reply(Served(storage::CancelOperation(backend_.database, request->id())), response);
  }

  grpc::Status DeleteOperation(ServerContext*, const v1::DeleteOperationRequest* request,
                               google::protobuf::Empty*) override {
    return ToGrpc(storage::DeleteOperation(backend_.database, request->id()));
  }

 private:
  void AwaitServing(const v1::Model& model) {
    backend_.models.CatchUpOnVersion(model.name(), model.version());
  }

  // The same operation, once any model that it shows is being served here.
  absl::StatusOr<v1::Operation> Served(absl::StatusOr<v1::Operation> operation) {
    if (operation.ok() && operation->has_model()) AwaitServing(operation->model());
    return operation;
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewLearningService(const Backend& backend) {
  return std::make_unique<LearningService>(backend);
}

}  // namespace maitre
