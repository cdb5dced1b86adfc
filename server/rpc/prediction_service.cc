#include "maitre/v1/prediction_service.grpc.pb.h"
#include "server/rpc/arena_messages.h"
#include "server/rpc/callbacks.h"
#include "server/rpc/services.h"
#include "server/rpc/status.h"
#include "server/serving/audit.h"
#include "server/serving/predictor.h"
#include "server/serving/record_hours.h"

namespace maitre {
namespace {

using grpc::CallbackServerContext;
using grpc::ServerUnaryReactor;

// The unary calls are callbacks, and so must never block.
using Generated = v1::PredictionService;
class PredictionService final
    : public Generated::WithCallbackMethod_Recommend<Generated::WithCallbackMethod_PredictHours<
          Generated::WithCallbackMethod_Ping<Generated::Service>>> {
 public:
  explicit PredictionService(const Backend& backend)
      : backend_(backend), predictor_(backend.database, backend.models) {
    SetMessageAllocatorFor_PredictHours(&hours_messages_);
  }

  ServerUnaryReactor* Recommend(CallbackServerContext* context, const v1::RecommendRequest* request,
                                v1::RecommendResponse* response) override {
    if (auto answer = predictor_.TryRecommend(*request)) {
      return Finish(context, Reply(*std::move(answer), response));
    }
    return backend_.deferred.Defer(
        context, [=, this] { return Reply(predictor_.Recommend(*request), response); });
  }

  ServerUnaryReactor* PredictHours(CallbackServerContext* context,
                                   const v1::PredictHoursRequest* request,
                                   v1::PredictHoursResponse* response) override {
    if (auto answer = predictor_.TryPredictHours(*request)) {
      *response = *std::move(answer);
      return Finish(context, grpc::Status::OK);
    }
    return backend_.deferred.Defer(
        context, [=, this] { return Reply(predictor_.PredictHours(*request), response); });
  }

  ServerUnaryReactor* Ping(CallbackServerContext* context, const v1::PingRequest*,
                           v1::PingResponse*) override {
    return Finish(context, grpc::Status::OK);
  }

  grpc::Status BatchRecommend(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::RecommendResponse, v1::RecommendRequest>* stream) override {
    for (v1::RecommendRequest request; stream->Read(&request);) {
      const absl::StatusOr<v1::RecommendResponse> answer = predictor_.Recommend(request);
      if (!answer.ok()) return ToGrpc(answer.status());
      if (!stream->Write(*answer)) return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

  grpc::Status BatchPredictHours(grpc::ServerContext*, const v1::BatchPredictHoursRequest* request,
                                 grpc::ServerWriter<v1::PredictHoursResponse>* writer) override {
    return ToGrpc(predictor_.BatchPredictHours(
        *request, [&](const v1::PredictHoursResponse& week) { return writer->Write(week); }));
  }

  grpc::Status PredictRecordHours(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::PredictHoursResponse, v1::PredictRecordHoursRequest>* stream)
      override {
    const auto weeks = maitre::PredictRecordHours(
        backend_.models, [&](v1::PredictRecordHoursRequest& next) { return stream->Read(&next); });
    if (!weeks.ok()) return ToGrpc(weeks.status());
    for (const v1::PredictHoursResponse& week : *weeks) {
      if (!stream->Write(week)) return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

  grpc::Status AuditHours(grpc::ServerContext* context, const v1::AuditHoursRequest* request,
                          grpc::ServerWriter<v1::AuditFinding>* writer) override {
    return ToGrpc(maitre::AuditHours(
        backend_.database, backend_.models, *request,
        [&](const v1::AuditFinding& finding) { return writer->Write(finding); },
        [&] { return context->IsCancelled(); }));
  }

 private:
  const Backend backend_;
  Predictor predictor_;
  ArenaMessages<v1::PredictHoursRequest, v1::PredictHoursResponse> hours_messages_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewPredictionService(const Backend& backend) {
  return std::make_unique<PredictionService>(backend);
}

}  // namespace maitre
