#include "server/rpc/call.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include <random>
#include <string>

#include "absl/strings/str_cat.h"

namespace maitre {

const char* RelayedPeerKey() {
  static const std::string key = [] {
    std::random_device random;
    return absl::StrCat("x-peer-", random(), random(), random());
  }();
  return key.c_str();
}

gpr_timespec DeadlineIn(absl::Duration time) {
  if (time == absl::InfiniteDuration()) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_micros(absl::ToInt64Microseconds(time), GPR_TIMESPAN));
}

bool ExpiresWithin(const grpc::CallbackServerContext& context, absl::Duration time) {
  return gpr_time_cmp(gpr_convert_clock_type(context.raw_deadline(), GPR_CLOCK_MONOTONIC),
                      DeadlineIn(time)) <= 0;
}

bool IsAbandoned(const grpc::CallbackServerContext& context) {
  return context.IsCancelled() || ExpiresWithin(context, absl::ZeroDuration());
}

grpc::ByteBuffer Serialize(const google::protobuf::Message& message) {
  grpc_slice bytes = grpc_slice_malloc(message.ByteSizeLong());
  message.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(bytes));
  const grpc::Slice slice(bytes, grpc::Slice::STEAL_REF);
  return {&slice, 1};
}

bool Parse(grpc::ByteBuffer bytes, google::protobuf::Message& message) {
  grpc::ProtoBufferReader reader(&bytes);
  return reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
}

}  // namespace maitre
