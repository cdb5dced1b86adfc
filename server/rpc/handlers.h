// How to write the handler of an RPC. A handler is a function of protobuf messages that knows
// nothing of gRPC. Only the Gate calls it, and only for a caller who has been admitted.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "google/protobuf/empty.pb.h"

namespace maitre {

// The messages of one call.
class Stream {
 public:
  virtual ~Stream() = default;

  // Waits for the next request. Returns false if there are no more, or if the call has failed.
  virtual bool Read(google::protobuf::Message& request) = 0;
  // Sends a response. Returns false if the client has gone.
  virtual bool Write(const google::protobuf::Message& response) = 0;
  // Whether the call has been cancelled or is past its deadline.
  virtual bool abandoned() const = 0;

  // Sends the response if there is one, and otherwise returns the error.
  template <typename Response>
  absl::Status Reply(const absl::StatusOr<Response>& response) {
    RETURN_IF_ERROR(response.status());
    return Write(*response) ? absl::OkStatus() : absl::CancelledError();
  }
};

// The error for a request that cannot be parsed.
inline absl::Status InvalidRequest() {
  return absl::InvalidArgumentError("the request's bytes are not a valid message");
}

// Turns a success into the response of an RPC that returns nothing.
inline absl::StatusOr<google::protobuf::Empty> AsEmpty(const absl::Status& status) {
  RETURN_IF_ERROR(status);
  return google::protobuf::Empty();
}

struct Handler {
  // May block, as it runs on a thread of its own.
  std::function<absl::Status(Stream&)> run;
  // Tried first for a single prediction, on gRPC's own thread, so it must never block. It returns
  // nothing if it cannot answer from memory.
  std::function<std::optional<absl::Status>(Stream&)> try_at_once;
};

// The handlers by the full name of their method, such as "maitre.v1.ResultService.GetModel".
using Handlers = std::map<std::string, Handler>;

// The full name of a method's service.
inline std::string ServiceOf(const std::string& method) {
  return method.substr(0, method.rfind('.'));
}

// Adds the handlers of one service.
class Service {
 public:
  Service(Handlers& handlers, std::string name) : handlers_(handlers), name_(std::move(name)) {}

  // The handler's signature follows the kind of method:
  //
  //   absl::StatusOr<Response>(const Request&)   one request and one response
  //   absl::Status(const Request&, Stream&)      one request and a stream of responses
  //   absl::Status(Stream&)                      a stream of requests
  Handler& Add(const std::string& method, auto handler) {
    return handlers_[name_ + "." + method] = {Adapt(std::function(std::move(handler)))};
  }

 private:
  using Run = decltype(Handler::run);

  static Run Adapt(Run handler) { return handler; }

  template <typename Request>
  static Run Adapt(std::function<absl::Status(const Request&, Stream&)> handler) {
    return [handler = std::move(handler)](Stream& stream) {
      Request request;
      return stream.Read(request) ? handler(request, stream) : InvalidRequest();
    };
  }

  template <typename Request, typename Response>
  static Run Adapt(std::function<absl::StatusOr<Response>(const Request&)> handler) {
    return [handler = std::move(handler)](Stream& stream) {
      Request request;
      return stream.Read(request) ? stream.Reply(handler(request)) : InvalidRequest();
    };
  }

  Handlers& handlers_;
  const std::string name_;
};

}  // namespace maitre
