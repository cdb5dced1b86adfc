#include <optional>

#include "maitre/v1/prediction_service.grpc.pb.h"
#include "server/rpc/callbacks.h"
#include "server/rpc/services.h"
#include "server/rpc/status.h"
#include "server/serving/audit.h"
#include "server/serving/predictor.h"
#include "server/serving/record_hours.h"

namespace maitre {
namespace {

using grpc::ByteBuffer;
using grpc::CallbackServerContext;
using grpc::ServerUnaryReactor;

// A longer request is not even parsed on gRPC's own thread.
constexpr size_t kLongestQuickRequest = 8 << 10;

// Parses a request, and writes what predict(request) gives. None if that gives none.
template <typename Request, typename Response>
std::optional<grpc::Status> Exchange(ByteBuffer in, const auto& predict, ByteBuffer* out) {
  Request request;
  if (!grpc::SerializationTraits<Request>::Deserialize(&in, &request).ok())
    return grpc::Status(grpc::INVALID_ARGUMENT, "the request's bytes are not a valid message");
  const std::optional<absl::StatusOr<Response>> answer = predict(request);
  if (!answer) return std::nullopt;
  if (!answer->ok()) return ToGrpc(answer->status());
  bool owned = false;
  return grpc::SerializationTraits<Response>::Serialize(**answer, out, &owned);
}

// The unary calls are callbacks, and so must never block. They take and give bytes, so that one
// thread makes and frees a message's hundred allocations: between threads that costs a tenth of a
// call.
using Generated = v1::PredictionService;
class PredictionService final : public Generated::WithRawCallbackMethod_Recommend<
                                    Generated::WithRawCallbackMethod_PredictHours<
                                        Generated::WithCallbackMethod_Ping<Generated::Service>>> {
 public:
  explicit PredictionService(const Backend& backend)
      : backend_(backend), predictor_(backend.database, backend.models) {}

  ServerUnaryReactor* Recommend(CallbackServerContext* context, const ByteBuffer* in,
                                ByteBuffer* out) override {
    return Serve<v1::RecommendRequest, v1::RecommendResponse>(
        context, in, out, [this](const auto& request) { return predictor_.TryRecommend(request); },
        [this](const auto& request) { return predictor_.Recommend(request); });
  }

  ServerUnaryReactor* PredictHours(CallbackServerContext* context, const ByteBuffer* in,
                                   ByteBuffer* out) override {
    return Serve<v1::PredictHoursRequest, v1::PredictHoursResponse>(
        context, in, out,
        [this](const auto& request) { return predictor_.TryPredictHours(request); },
        [this](const auto& request) { return predictor_.PredictHours(request); });
  }

  ServerUnaryReactor* Ping(CallbackServerContext* context, const v1::PingRequest*,
                           v1::PingResponse*) override {
    return Finish(context, grpc::Status::OK);
  }

  grpc::Status BatchRecommend(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::RecommendResponse, v1::RecommendRequest>* stream) override {
    for (v1::RecommendRequest request; stream->Read(&request);) {
      backend_.models.traffic().NoteCall();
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
  // `quick` may give no answer. Then `slow` gives one, on a thread that may block.
  template <typename Request, typename Response>
  ServerUnaryReactor* Serve(CallbackServerContext* context, const ByteBuffer* in, ByteBuffer* out,
                            const auto& quick, const auto& slow) {
    backend_.models.traffic().NoteCall();
    if (in->Length() <= kLongestQuickRequest) {
      if (const auto status = Exchange<Request, Response>(*in, quick, out))
        return Finish(context, *status);
    }
    return backend_.deferred.Defer(context,
                                   [=] { return *Exchange<Request, Response>(*in, slow, out); });
  }

  const Backend backend_;
  Predictor predictor_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewPredictionService(const Backend& backend) {
  return std::make_unique<PredictionService>(backend);
}

}  // namespace maitre
