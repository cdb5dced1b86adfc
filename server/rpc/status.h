#pragma once

#include <grpcpp/support/status.h>

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "google/protobuf/empty.pb.h"

namespace maitre {

// The same code and message. A long message is cut, because a client drops the whole status if
// it overflows the 8 KB that gRPC allows for metadata, where one byte can take three.
inline grpc::Status ToGrpc(const absl::Status& status) {
  constexpr size_t kLongestMessage = 2400;
  std::string message(status.message());
  if (message.size() > kLongestMessage) {
    size_t end = kLongestMessage;
    while (end > 0 && (message[end] & 0xC0) == 0x80) --end;  // Keeps UTF-8 characters whole.
    message.replace(end, std::string::npos, "...");
  }
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

// The result of a call that has nothing to tell.
inline absl::StatusOr<google::protobuf::Empty> AsEmpty(const absl::Status& status) {
  if (!status.ok()) return status;
  return google::protobuf::Empty();
}

// Answers a call with a result: `return Reply(FindModel(...), response);`
template <typename Response>
grpc::Status Reply(absl::StatusOr<Response> result, Response* response) {
  if (!result.ok()) return ToGrpc(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

}  // namespace maitre
