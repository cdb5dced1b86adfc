#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "clients/cli/connection/channel.h"
#include "maitre/v1/audit.pb.h"
#include "maitre/v1/dataset.pb.h"
#include "maitre/v1/dataset_service.pb.h"
#include "maitre/v1/operation.pb.h"
#include "maitre/v1/prediction.pb.h"
#include "maitre/v1/prediction_service.pb.h"
#include "maitre/v1/recommendation.pb.h"
#include "maitre/v1/result_service.pb.h"

namespace maitre::cli {

// The server's RPCs as blocking calls, with nothing of gRPC in sight. Each throws a Failure if the
// server refuses or cannot be reached. Lists are read to their last page.
class Client {
 public:
  // Takes one streamed answer.
  template <typename Response>
  using Receive = absl::FunctionRef<void(const Response&)>;

  // Sends one streamed request. False means that the server has ended the call.
  template <typename Request>
  using Send = absl::FunctionRef<bool(const Request&)>;

  // Calls the function that it is given for each request, and stops once that returns false.
  template <typename Request>
  using Produce = absl::FunctionRef<void(Send<Request>)>;

  // Connects at the first call.
  explicit Client(const Route& route);
  ~Client();

  v1::ImportSummary ImportDataset(Produce<v1::ImportDatasetRequest> produce) const;
  v1::RecordVerdictsResponse RecordVerdicts(const v1::RecordVerdictsRequest& request) const;
  void ExportDataset(const v1::ExportDatasetRequest& request,
                     Receive<v1::ExportDatasetResponse> receive) const;
  v1::EraseUserResponse EraseUser(const v1::EraseUserRequest& request) const;
  v1::ImportSummary AddReviews(const v1::AddReviewsRequest& request) const;
  v1::ImportSummary AddEvents(const v1::AddEventsRequest& request) const;
  v1::ImportSummary UpdateBusiness(const v1::UpdateBusinessRequest& request) const;
  v1::Dataset GetDataset(const std::string& name) const;
  std::vector<v1::Dataset> ListDatasets() const;
  v1::ListBusinessesResponse ListBusinesses(const v1::ListBusinessesRequest& request) const;
  v1::ListUsersResponse ListUsers(const v1::ListUsersRequest& request) const;
  void DeleteDataset(const std::string& name, bool force) const;

  v1::Operation Train(const v1::TrainRequest& request) const;
  v1::Operation Evaluate(const v1::EvaluateRequest& request) const;
  v1::Operation GetOperation(int id) const;
  void WatchOperation(int id, Receive<v1::Operation> receive) const;
  std::vector<v1::Operation> ListOperations() const;
  v1::Operation CancelOperation(int id) const;
  void DeleteOperation(int id) const;

  v1::Model GetModel(const std::string& name) const;
  std::vector<v1::Model> ListModels() const;
  void DeleteModel(const std::string& name) const;
  v1::AliasMove PromoteModel(const v1::PromoteModelRequest& request) const;
  v1::AliasMove RollBackModel(const v1::RollBackModelRequest& request) const;
  void DeleteAlias(const std::string& name) const;
  v1::PruneModelResponse PruneModel(const v1::PruneModelRequest& request) const;
  v1::Evaluation GetEvaluation(int id) const;
  void ExportEvaluation(int id, Receive<v1::ExportEvaluationResponse> receive) const;
  void RenderEvaluation(int id, Receive<v1::RenderEvaluationResponse> receive) const;
  std::vector<v1::Evaluation> ListEvaluations() const;
  void DeleteEvaluation(int id) const;
  v1::ListPluginsResponse ListPlugins() const;
  std::vector<v1::Preset> ListPresets() const;
  std::vector<v1::Study> ListStudies() const;

  void Ping() const;
  v1::RecommendResponse Recommend(const v1::RecommendRequest& request) const;
  // `receive` runs on a second thread, so that neither side waits for the other's buffers, and must
  // not throw. If `produce` throws, the requests before that are still answered.
  void BatchRecommend(Produce<v1::RecommendRequest> produce,
                      Receive<v1::RecommendResponse> receive) const;
  v1::PredictHoursResponse PredictHours(const v1::PredictHoursRequest& request) const;
  void BatchPredictHours(const v1::BatchPredictHoursRequest& request,
                         Receive<v1::PredictHoursResponse> receive) const;
  void PredictRecordHours(Produce<v1::PredictRecordHoursRequest> produce,
                          Receive<v1::PredictHoursResponse> receive) const;
  void AuditHours(const v1::AuditHoursRequest& request, Receive<v1::AuditFinding> receive) const;

 private:
  class Connection;

  std::unique_ptr<Connection> connection_;
};

}  // namespace maitre::cli
