#include "server/http/exchange.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "api/json_string.h"

namespace maitre::http {
namespace {

constexpr char kHttpStatusKey[] = "http-status";

// The mapping of google/rpc/code.proto.
int HttpStatus(absl::StatusCode code) {
  using enum absl::StatusCode;
  switch (code) {
    case kInvalidArgument:
    case kFailedPrecondition:
    case kOutOfRange:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kAlreadyExists:
    case kAborted:
      return 409;
    case kResourceExhausted:
      return 429;
    case kCancelled:
      return 499;
    case kUnimplemented:
      return 501;
    case kUnavailable:
      return 503;
    case kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

absl::Status WithHttpStatus(int http_status, absl::Status status) {
  status.SetPayload(kHttpStatusKey, absl::Cord(absl::StrCat(http_status)));
  return status;
}

Response Response::Error(const absl::Status& status) {
  const auto exact = status.GetPayload(kHttpStatusKey);
  Response response = {exact ? std::stoi(std::string(*exact)) : HttpStatus(status.code()),
                       kJsonType, ErrorJson(status) + "\n"};
  if (absl::IsUnauthenticated(status)) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

std::string ErrorJson(const absl::Status& status) {
  return absl::StrCat(R"({"code":)", status.raw_code(), R"(,"message":)",
                      JsonString(status.message()), "}");
}

}  // namespace maitre::http
