#include "server/http/site.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "server/http/assets.h"
#include "server/http/origin.h"
#include "server/monitoring/health.h"

namespace maitre::http {
namespace {

Response WrongMethod(const char* allowed) {
  Response response = Response::Error(
      WithHttpStatus(405, absl::UnimplementedError(absl::StrCat("this path takes ", allowed))));
  response.headers["Allow"] = allowed;
  return response;
}

Response Text(std::string text) {
  return {.content_type = "text/plain; charset=utf-8", .body = std::move(text)};
}

// A file of the dashboard. These hold no data, so they need no token.
absl::StatusOr<Response> Page(const Request& request) {
  if (const std::optional<Asset> asset = FindAsset(request.path)) {
    return Response{.content_type = std::string(asset->content_type),
                    .body = std::string(asset->bytes)};
  }
  return absl::NotFoundError(
      "there is nothing at this path; an RPC is POST /maitre.v1.SERVICE/METHOD");
}

}  // namespace

Response Site::Answer(const Request& request) {
  if (const google::protobuf::MethodDescriptor* method = FindMethod(request.path)) {
    return request.method == "POST" ? Call(*method, request) : WrongMethod("POST");
  }
  absl::StatusOr<Response> response = Get(request);
  if (!response.ok()) return Response::Error(response.status());
  // Some balancers check health with OPTIONS.
  const bool reads = request.method == "GET" || request.method == "OPTIONS";
  return reads ? *std::move(response) : WrongMethod("GET");
}

// The gate will check the token too. It is checked here so that a refused body is never read.
Response Site::Call(const google::protobuf::MethodDescriptor& method, const Request& request) {
  const Keyring::Decision decision = Admit(request, RoleNeededFor(request.path));
  const CallStart start = {RequestId(request.header(kRequestIdHeader)), decision.caller};
  absl::StatusOr<Response> relayed =
      decision.status.ok() ? gateway_.Call(method, request, start.request_id) : decision.status;
  if (!relayed.ok()) {
    parts_.call_log.Of(request.path).Record(start, relayed.status(), [&] { return request.peer; });
  }
  Response response = relayed.ok() ? *std::move(relayed) : Response::Error(relayed.status());
  response.headers[kRequestIdHeader] = start.request_id;
  return response;
}

absl::StatusOr<Response> Site::Get(const Request& request) const {
  // A balancer has no token, and addresses the server by any name.
  if (request.path == "/livez") return Text("alive\n");
  if (request.path == "/readyz" || request.path == "/readyz/predictions") {
    RETURN_IF_ERROR(parts_.health.Readiness(
        request.path == "/readyz" ? Health::Calls::kAll : Health::Calls::kPredictions));
    return Text("ready\n");
  }
  if (request.path == "/metrics") {
    RETURN_IF_ERROR(Admit(request, Role::kPredict).status);
    return Response{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                    .body = parts_.metrics.Render()};
  }
  RETURN_IF_ERROR(CheckHostName(request));
  return Page(request);
}

// The host is checked against DNS rebinding. Such a page has no token, so tokens make that
// needless.
absl::Status Site::CheckHostName(const Request& request) const {
  return parts_.keyring.requires_tokens() ? absl::OkStatus() : CheckHost(request, parts_.own_names);
}

Keyring::Decision Site::Admit(const Request& request, Role needed) const {
  if (!request.admission.ok()) return {request.admission};
  absl::Status page = CheckHostName(request);
  page.Update(CheckOrigin(request, parts_.own_names));
  if (!page.ok()) return {page};
  return parts_.keyring.Admit(request.header("Authorization"), needed);
}

}  // namespace maitre::http
