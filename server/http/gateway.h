#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "server/http/exchange.h"

namespace google::protobuf {
class MethodDescriptor;
}
namespace grpc {
class Channel;
}

namespace maitre::http {

// The RPC at "/maitre.v1.SERVICE/METHOD", or null.
const google::protobuf::MethodDescriptor* FindMethod(absl::string_view path);

// Answers RPCs as JSON. It knows them only by their descriptors, and relays each to the gRPC
// server, so that both protocols pass the same gate. Safe to call from many threads.
class Gateway {
 public:
  // It relays up to `most_calls` streams at once, and as many other calls.
  Gateway(std::shared_ptr<grpc::Channel> channel, int most_calls)
      : channel_(std::move(channel)), most_calls_(most_calls) {}

  // Fails only if the call does not reach the gRPC server, whose errors come back as responses.
  absl::StatusOr<Response> Call(const google::protobuf::MethodDescriptor& method,
                                const Request& request, const std::string& request_id);

 private:
  class RelayedCall;

  std::atomic<int>& CountOf(const google::protobuf::MethodDescriptor& method);

  const std::shared_ptr<grpc::Channel> channel_;
  const int most_calls_;
  std::atomic<int> unary_calls_ = 0;
  std::atomic<int> streams_ = 0;
};

}  // namespace maitre::http
