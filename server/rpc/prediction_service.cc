#include <memory>
#include <optional>

#include "server/retention/kept_revision.h"
#include "server/rpc/services.h"
#include "server/serving/audit.h"
#include "server/serving/predictor.h"
#include "server/serving/record_hours.h"

namespace maitre {
namespace {

// Makes a Handler::try_at_once from `predict`, which returns an optional response or error.
template <typename Request, typename Response>
auto AtOnce(auto predict) {
  return [predict](Stream& stream) -> std::optional<absl::Status> {
    Request request;
    if (!stream.Read(request)) return InvalidRequest();
    const std::optional<absl::StatusOr<Response>> answer = predict(request);
    return answer ? std::optional(stream.Reply(*answer)) : std::nullopt;
  };
}

}  // namespace

void AddPredictionService(const Backend& backend, Handlers& handlers) {
  const auto shared = std::make_shared<Predictor>(backend.database, backend.models);
  // Training leaves cores free while it sees traffic, so each single prediction is noted.
  const auto predictor = [&backend, shared]() -> Predictor& {
    backend.models.traffic().NoteCall();
    return *shared;
  };

  Service service(handlers, "maitre.v1.PredictionService");
  const auto send_list = FromKeptRevision<v1::RecommendRequest>(
      backend.models, [=](const auto& request, Stream& stream) {
        return stream.Reply(predictor().Recommend(request));
      });
  Handler& recommend = service.Add("Recommend", send_list);
  recommend.try_at_once = AtOnce<v1::RecommendRequest, v1::RecommendResponse>(
      [=](const auto& request) { return predictor().TryRecommend(request); });

  const auto send_week = [=](const v1::PredictHoursRequest& request, Stream& stream) {
    return stream.Reply(predictor().PredictHours(request));
  };
  Handler& hours = service.Add(
      "PredictHours", FromKeptRevision<v1::PredictHoursRequest>(backend.models, send_week));
  hours.try_at_once = AtOnce<v1::PredictHoursRequest, v1::PredictHoursResponse>(
      [=](const auto& request) { return predictor().TryPredictHours(request); });

  Handler& ping = service.Add("Ping", [](const v1::PingRequest&) {
    return absl::StatusOr<v1::PingResponse>(v1::PingResponse());
  });
  ping.try_at_once = ping.run;

  service.Add("BatchRecommend", [=](Stream& stream) {
    for (v1::RecommendRequest request; stream.Read(request);)
      RETURN_IF_ERROR(send_list(request, stream));
    return absl::OkStatus();
  });
  const auto send_weeks = [=](const v1::BatchPredictHoursRequest& request, Stream& stream) {
    return shared->BatchPredictHours(request,
                                     [&](const auto& response) { return stream.Write(response); });
  };
  service.Add("BatchPredictHours",
              FromKeptRevision<v1::BatchPredictHoursRequest>(backend.models, send_weeks));
  service.Add("PredictRecordHours", [&](Stream& stream) -> absl::Status {
    ASSIGN_OR_RETURN(const auto weeks, PredictRecordHours(backend.models, [&](auto& next) {
                       return stream.Read(next);
                     }));
    for (const v1::PredictHoursResponse& week : weeks) {
      if (!stream.Write(week)) return absl::CancelledError();
    }
    return absl::OkStatus();
  });
  const auto send_findings = [&](const v1::AuditHoursRequest& request, Stream& stream) {
    return AuditHours(
        backend.database, backend.models, request,
        [&](const auto& response) { return stream.Write(response); },
        [&] { return stream.abandoned(); });
  };
  service.Add("AuditHours", FromKeptRevision<v1::AuditHoursRequest>(backend.models, send_findings));
}

}  // namespace maitre
