// What the gate and the HTTP gateway both need to know about gRPC calls.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "google/protobuf/message.h"

namespace maitre {

// The metadata key under which the HTTP gateway passes on its client's address. The key is random,
// so that no client can forge an address.
const char* RelayedPeerKey();

// The error for a call that is refused because too many are running or waiting.
inline absl::Status Busy() {
  return absl::ResourceExhaustedError("the server is busy; retry later");
}

// A deadline for gRPC this far from now, on the steady clock. The time may be infinite.
gpr_timespec DeadlineIn(absl::Duration time);

bool ExpiresWithin(const grpc::CallbackServerContext& context, absl::Duration time);

// Whether a call is cancelled or past its deadline.
bool IsAbandoned(const grpc::CallbackServerContext& context);

grpc::ByteBuffer Serialize(const google::protobuf::Message& message);
bool Parse(grpc::ByteBuffer bytes, google::protobuf::Message& message);

}  // namespace maitre
