#pragma once

#include <grpc/support/time.h>

#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "server/monitoring/call_log.h"

namespace grpc {
class ServerContextBase;
class Status;
}  // namespace grpc

namespace maitre {

// Where the HTTP gateway puts its client's address. It is random, so that no client can forge one.
const char* RelayedPeerKey();

// A call that the gate has seen, until its outcome is in the log.
class Call {
 public:
  // Makes a call the current one of this thread.
  class Scope {
   public:
    explicit Scope(Call& call);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();
  };

  Call(grpc::ServerContextBase& context, MethodLog& log, CallStart start)
      : context_(&context), log_(&log), start_(std::move(start)) {}

  // The one whose handler this thread is in, or null.
  static Call* Current();

  // gRPC forgets the client's address when a call is cancelled, so one that may last must keep it.
  void KeepPeer();

  // Moves the duty of recording it to the result, for another thread.
  Call HandOver();

  // Call it before the status is sent. Only the first time counts.
  void Record(const grpc::Status& status);
  // The same, for a call that the server has already ended with this error.
  void RecordOutcome(const absl::Status& outcome);

 private:
  grpc::ServerContextBase* context_;
  MethodLog* log_;  // Null once there is nothing left to do.
  CallStart start_;
  std::string peer_;
};

// For a call that a bound on the load refuses.
inline absl::Status Busy() {
  return absl::ResourceExhaustedError("the server is busy; retry later");
}

// The value of a key in a call's metadata, or "".
absl::string_view MetadataOf(const grpc::ServerContextBase& context, const char* key);

// A deadline for gRPC this far from now, on the steady clock. The time may be infinite.
gpr_timespec DeadlineIn(absl::Duration time);

// Whether a call is cancelled or past its deadline.
bool IsAbandoned(const grpc::ServerContextBase& context);

}  // namespace maitre
