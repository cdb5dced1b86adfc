#include "clients/cli/connection/client.h"

#include <grpcpp/channel.h>

#include <exception>
#include <thread>

#include "absl/strings/str_cat.h"
#include "clients/cli/connection/retry.h"
#include "clients/cli/failure.h"
#include "maitre/v1/dataset_service.grpc.pb.h"
#include "maitre/v1/learning_service.grpc.pb.h"
#include "maitre/v1/prediction_service.grpc.pb.h"
#include "maitre/v1/result_service.grpc.pb.h"

namespace maitre::cli {
namespace {

using Datasets = v1::DatasetService::Stub;
using Learning = v1::LearningService::Stub;
using Predictions = v1::PredictionService::Stub;
using Results = v1::ResultService::Stub;

template <typename Request>
Request Named(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

template <typename Request>
Request Numbered(int id) {
  Request request;
  request.set_id(id);
  return request;
}

template <typename Item>
std::vector<Item> ToVector(const google::protobuf::RepeatedPtrField<Item>& items) {
  return {items.begin(), items.end()};
}

}  // namespace

// A channel, and each shape of call on it.
class Client::Connection {
 public:
  template <typename Stub, typename Request, typename Response>
  using Unary = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  explicit Connection(const Route& route) : route_(route), channel_(OpenChannel(route)) {}

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  template <typename Stub, typename Request, typename Response>
  Response Call(Unary<Stub, Request, Response> method, Request request) const {
    if constexpr (requires { request.request_id(); }) {
      if (request.request_id().empty()) request.set_request_id(NewRequestId());
    }
    Response response;
    Repeat<Request>([&](grpc::ClientContext& context, Retries&) {
      return (Stub(channel_).*method)(&context, request, &response);
    });
    return response;
  }

  template <typename Stub, typename Request, typename Page, typename Item>
  std::vector<Item> List(Unary<Stub, Request, Page> method,
                         const google::protobuf::RepeatedPtrField<Item>& (Page::*items)()
                             const) const {
    std::vector<Item> all;
    Request request;
    do {
      const Page page = Call(method, request);
      all.insert(all.end(), (page.*items)().begin(), (page.*items)().end());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return all;
  }

  template <typename Stub, typename Method, typename Request, typename Response>
  void Stream(Method Stub::*method, const Request& request, Receive<Response> receive) const {
    Stub stub(channel_);
    Repeat<Request>([&](grpc::ClientContext& context, Retries& retries) {
      const auto reader = (stub.*method)(&context, request);
      for (Response response; reader->Read(&response); retries.NoteAnswer()) receive(response);
      return reader->Finish();
    });
  }

  void Check(const grpc::Status& status) const {
    if (status.ok()) return;
    if (status.error_code() == grpc::UNIMPLEMENTED && status.error_message().empty()) {
      throw Failure(ExitCode::kFailed,
                    absl::StrCat(route_.address, " is not a Maitre server, or is an older one."));
    }
    // A server that is up may itself answer UNAVAILABLE, with a reason of its own.
    if (status.error_code() == grpc::UNAVAILABLE &&
        channel_->GetState(/*try_to_connect=*/false) != GRPC_CHANNEL_READY) {
      throw Failure(ExitCode::kUnreachable, UnreachableAdvice(route_));
    }
    if (status.error_code() == grpc::UNAUTHENTICATED) {
      throw Failure(ExitCode::kRefused, status.error_message() +
                                            "\nGive a token in MAITRE_TOKEN or --token-file FILE.");
    }
    throw Failure::FromStatus(status.error_code(), status.error_message());
  }

 private:
  // Behind a load balancer, a lost connection is worth another try. One that cannot be made is not.
  template <typename Request>
  void Repeat(absl::FunctionRef<grpc::Status(grpc::ClientContext&, Retries&)> call) const {
    Retries retries(*Request::descriptor());
    grpc::Status status;
    do {
      grpc::ClientContext context;
      status = call(context, retries);
      // gRPC cancels a call that arrives just as its server begins to stop.
    } while ((status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED) &&
             channel_->GetState(/*try_to_connect=*/false) != GRPC_CHANNEL_TRANSIENT_FAILURE &&
             retries.Wait());
    Check(status);
  }

  Route route_;
  std::shared_ptr<grpc::Channel> channel_;
};

Client::Client(const Route& route) : connection_(std::make_unique<Connection>(route)) {}

Client::~Client() = default;

v1::ImportSummary Client::ImportDataset(Produce<v1::ImportDatasetRequest> produce) const {
  grpc::ClientContext context;  // Cancels the call if `produce` throws.
  v1::ImportSummary summary;
  Datasets stub(connection_->channel());
  const auto writer = stub.ImportDataset(&context, &summary);
  produce([&](const v1::ImportDatasetRequest& request) { return writer->Write(request); });
  writer->WritesDone();
  connection_->Check(writer->Finish());
  return summary;
}

v1::RecordVerdictsResponse Client::RecordVerdicts(const v1::RecordVerdictsRequest& request) const {
  return connection_->Call(&Datasets::RecordVerdicts, request);
}

v1::ImportSummary Client::AddReviews(const v1::AddReviewsRequest& request) const {
  return connection_->Call(&Datasets::AddReviews, request);
}

v1::ImportSummary Client::AddEvents(const v1::AddEventsRequest& request) const {
  return connection_->Call(&Datasets::AddEvents, request);
}

v1::ImportSummary Client::UpdateBusiness(const v1::UpdateBusinessRequest& request) const {
  return connection_->Call(&Datasets::UpdateBusiness, request);
}

v1::Dataset Client::GetDataset(const std::string& name) const {
  return connection_->Call(&Datasets::GetDataset, Named<v1::GetDatasetRequest>(name));
}

void Client::ExportDataset(const v1::ExportDatasetRequest& request,
                           Receive<v1::ExportDatasetResponse> receive) const {
  connection_->Stream(&Datasets::ExportDataset, request, receive);
}

v1::EraseUserResponse Client::EraseUser(const v1::EraseUserRequest& request) const {
  return connection_->Call(&Datasets::EraseUser, request);
}

std::vector<v1::Dataset> Client::ListDatasets() const {
  return connection_->List(&Datasets::ListDatasets, &v1::ListDatasetsResponse::datasets);
}

v1::ListBusinessesResponse Client::ListBusinesses(const v1::ListBusinessesRequest& request) const {
  return connection_->Call(&Datasets::ListBusinesses, request);
}

v1::ListUsersResponse Client::ListUsers(const v1::ListUsersRequest& request) const {
  return connection_->Call(&Datasets::ListUsers, request);
}

void Client::DeleteDataset(const std::string& name, bool force) const {
  auto request = Named<v1::DeleteDatasetRequest>(name);
  request.set_force(force);
  connection_->Call(&Datasets::DeleteDataset, request);
}

v1::Operation Client::Train(const v1::TrainRequest& request) const {
  return connection_->Call(&Learning::Train, request);
}

v1::Operation Client::Evaluate(const v1::EvaluateRequest& request) const {
  return connection_->Call(&Learning::Evaluate, request);
}

v1::Operation Client::GetOperation(int id) const {
  return connection_->Call(&Learning::GetOperation, Numbered<v1::GetOperationRequest>(id));
}

void Client::WatchOperation(int id, Receive<v1::Operation> receive) const {
  connection_->Stream(&Learning::WatchOperation, Numbered<v1::WatchOperationRequest>(id), receive);
}

std::vector<v1::Operation> Client::ListOperations() const {
  return connection_->List(&Learning::ListOperations, &v1::ListOperationsResponse::operations);
}

v1::Operation Client::CancelOperation(int id) const {
  return connection_->Call(&Learning::CancelOperation, Numbered<v1::CancelOperationRequest>(id));
}

void Client::DeleteOperation(int id) const {
  connection_->Call(&Learning::DeleteOperation, Numbered<v1::DeleteOperationRequest>(id));
}

v1::Model Client::GetModel(const std::string& name) const {
  return connection_->Call(&Results::GetModel, Named<v1::GetModelRequest>(name));
}

std::vector<v1::Model> Client::ListModels() const {
  return connection_->List(&Results::ListModels, &v1::ListModelsResponse::models);
}

void Client::DeleteModel(const std::string& name) const {
  connection_->Call(&Results::DeleteModel, Named<v1::DeleteModelRequest>(name));
}

v1::AliasMove Client::PromoteModel(const v1::PromoteModelRequest& request) const {
  return connection_->Call(&Results::PromoteModel, request);
}

v1::AliasMove Client::RollBackModel(const v1::RollBackModelRequest& request) const {
  return connection_->Call(&Results::RollBackModel, request);
}

void Client::DeleteAlias(const std::string& name) const {
  connection_->Call(&Results::DeleteAlias, Named<v1::DeleteAliasRequest>(name));
}

v1::PruneModelResponse Client::PruneModel(const v1::PruneModelRequest& request) const {
  return connection_->Call(&Results::PruneModel, request);
}

v1::Evaluation Client::GetEvaluation(int id) const {
  return connection_->Call(&Results::GetEvaluation, Numbered<v1::GetEvaluationRequest>(id));
}

void Client::ExportEvaluation(int id, Receive<v1::ExportEvaluationResponse> receive) const {
  connection_->Stream(&Results::ExportEvaluation, Numbered<v1::ExportEvaluationRequest>(id),
                      receive);
}

void Client::RenderEvaluation(int id, Receive<v1::RenderEvaluationResponse> receive) const {
  connection_->Stream(&Results::RenderEvaluation, Numbered<v1::RenderEvaluationRequest>(id),
                      receive);
}

std::vector<v1::Evaluation> Client::ListEvaluations() const {
  return connection_->List(&Results::ListEvaluations, &v1::ListEvaluationsResponse::evaluations);
}

void Client::DeleteEvaluation(int id) const {
  connection_->Call(&Results::DeleteEvaluation, Numbered<v1::DeleteEvaluationRequest>(id));
}

v1::ListPluginsResponse Client::ListPlugins() const {
  return connection_->Call(&Results::ListPlugins, v1::ListPluginsRequest());
}

std::vector<v1::Preset> Client::ListPresets() const {
  return ToVector(connection_->Call(&Results::ListPresets, v1::ListPresetsRequest()).presets());
}

std::vector<v1::Study> Client::ListStudies() const {
  return ToVector(connection_->Call(&Results::ListStudies, v1::ListStudiesRequest()).studies());
}

void Client::Ping() const { connection_->Call(&Predictions::Ping, v1::PingRequest()); }

v1::RecommendResponse Client::Recommend(const v1::RecommendRequest& request) const {
  return connection_->Call(&Predictions::Recommend, request);
}

void Client::BatchRecommend(Produce<v1::RecommendRequest> produce,
                            Receive<v1::RecommendResponse> receive) const {
  grpc::ClientContext context;
  Predictions stub(connection_->channel());
  const auto stream = stub.BatchRecommend(&context);
  std::thread reader([&] {
    for (v1::RecommendResponse response; stream->Read(&response);) receive(response);
  });
  std::exception_ptr own_failure;
  try {
    produce([&](const v1::RecommendRequest& request) { return stream->Write(request); });
  } catch (...) {
    own_failure = std::current_exception();
  }
  stream->WritesDone();
  reader.join();
  connection_->Check(stream->Finish());  // First, as it is about an earlier request.
  if (own_failure) std::rethrow_exception(own_failure);
}

v1::PredictHoursResponse Client::PredictHours(const v1::PredictHoursRequest& request) const {
  return connection_->Call(&Predictions::PredictHours, request);
}

void Client::BatchPredictHours(const v1::BatchPredictHoursRequest& request,
                               Receive<v1::PredictHoursResponse> receive) const {
  connection_->Stream(&Predictions::BatchPredictHours, request, receive);
}

void Client::PredictRecordHours(Produce<v1::PredictRecordHoursRequest> produce,
                                Receive<v1::PredictHoursResponse> receive) const {
  grpc::ClientContext context;  // Cancels the call if `produce` throws.
  Predictions stub(connection_->channel());
  const auto stream = stub.PredictRecordHours(&context);
  produce([&](const v1::PredictRecordHoursRequest& request) { return stream->Write(request); });
  stream->WritesDone();
  for (v1::PredictHoursResponse response; stream->Read(&response);) receive(response);
  connection_->Check(stream->Finish());
}

void Client::AuditHours(const v1::AuditHoursRequest& request,
                        Receive<v1::AuditFinding> receive) const {
  connection_->Stream(&Predictions::AuditHours, request, receive);
}

}  // namespace maitre::cli
