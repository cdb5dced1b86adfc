#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "google/protobuf/message.h"

namespace grpc {
class Channel;
}

namespace maitre::http {

// A gRPC call of any method that takes one request. Destroying it cancels what is left of it.
class RelayedCall {
 public:
  struct Terms {
    std::string path;  // "/maitre.v1.SERVICE/METHOD"
    std::map<std::string, std::string> metadata;
    absl::Duration timeout;  // May be infinite.
    // Asked now and then during a wait. Once it is true, the call is cancelled.
    std::function<bool()> abandoned;
  };

  RelayedCall(const std::shared_ptr<grpc::Channel>& channel, Terms terms,
              const google::protobuf::Message& request);
  ~RelayedCall();

  // Waits for the next response. False once there are no more, and status() then says why.
  bool Read(google::protobuf::Message& response);
  const absl::Status& status() const { return status_; }

 private:
  struct Stream;

  // Waits for the one step in progress, and says whether it succeeded.
  bool Await();
  void Finish();

  std::function<bool()> abandoned_;
  std::unique_ptr<Stream> stream_;
  bool finished_ = false;
  absl::Status status_;
};

}  // namespace maitre::http
