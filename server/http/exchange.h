// An HTTP request and its response, as the site sees them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace maitre::http {

struct Request {
  std::string method;  // HEAD is given as GET.
  std::string path;
  std::string peer;  // The client's IP address.
  // Whether the connection's user may be given data. See Keyring::AdmitConnection.
  absl::Status admission;
  // The value of a header, or "".
  std::function<std::string(const char* name)> header;
  // Waits for the body of a POST. From then on the request counts as being worked on, so its
  // connection is not closed to make room for others.
  std::function<absl::StatusOr<std::string>()> read_body;
  // Whether the client has hung up. It may be kept for as long as the response streams.
  std::function<bool()> abandoned;
};

struct Response {
  // {"code": N, "message": "..."}, under the HTTP status that stands for the code.
  static Response Error(const absl::Status& status);

  int status = 200;
  std::string content_type;
  std::string body;
  std::map<std::string, std::string> headers;
  // If set, the response is streamed: after `body` comes each piece that this gives.
  std::function<std::optional<std::string>()> more;
};

// Called from many threads.
using Handler = std::function<Response(const Request&)>;

inline constexpr char kJsonType[] = "application/json";

// The same error, for Response::Error to send under a more exact HTTP status.
absl::Status WithHttpStatus(int http_status, absl::Status status);

// The body of Response::Error.
std::string ErrorJson(const absl::Status& status);

}  // namespace maitre::http
