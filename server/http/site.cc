#include "server/http/site.h"

#include "absl/strings/str_cat.h"
#include "server/http/assets.h"
#include "server/http/origin.h"

namespace maitre::http {
namespace {

Response WrongMethod(const char* allowed) {
  Response response =
      Response::Error(405, absl::UnimplementedError(absl::StrCat("this path takes ", allowed)));
  response.headers["Allow"] = allowed;
  return response;
}

// A file of the dashboard. These hold no data, so they need no token.
Response Page(const Request& request) {
  if (const std::optional<Asset> asset = FindAsset(request.path)) {
    if (request.method != "GET") return WrongMethod("GET");
    return {.content_type = std::string(asset->content_type), .body = std::string(asset->bytes)};
  }
  return Response::Error(absl::NotFoundError(
      "there is nothing at this path; an RPC is POST /maitre.v1.SERVICE/METHOD"));
}

}  // namespace

Response Site::Answer(const Request& request) {
  if (const absl::Status host = CheckHost(request, own_names_); !host.ok()) {
    return Response::Error(host);
  }
  const google::protobuf::MethodDescriptor* method = FindMethod(request.path);
  if (!method) return Page(request);
  if (const absl::Status origin = CheckOrigin(request, own_names_); !origin.ok()) {
    return Response::Error(origin);
  }
  return request.method == "POST" ? gateway_.Call(*method, request) : WrongMethod("POST");
}

}  // namespace maitre::http
