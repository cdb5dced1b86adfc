#include "server/rpc/call.h"

#include <grpcpp/server_context.h>

#include <random>
#include <utility>

#include "absl/strings/str_cat.h"

namespace maitre {
namespace {

thread_local Call* current_call = nullptr;

// A client's clock runs out a little before ours, and all that we hear is that it has cancelled.
constexpr absl::Duration kDeadlineSlack = absl::Milliseconds(50);

bool ExpiresWithin(const grpc::ServerContextBase& context, absl::Duration time) {
  return gpr_time_cmp(gpr_convert_clock_type(context.raw_deadline(), GPR_CLOCK_MONOTONIC),
                      DeadlineIn(time)) <= 0;
}

// What the client sees. A handler whose client has gone fails in whichever way it noticed.
absl::Status Outcome(const grpc::ServerContextBase& context, const grpc::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (!IsAbandoned(context)) {
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }
  const bool late = ExpiresWithin(context, kDeadlineSlack);
  return late ? absl::DeadlineExceededError("") : absl::CancelledError();
}

std::string PeerOf(const grpc::ServerContextBase& context) {
  const absl::string_view relayed = MetadataOf(context, RelayedPeerKey());
  return relayed.empty() ? context.peer() : std::string(relayed);
}

}  // namespace

const char* RelayedPeerKey() {
  static const std::string key = [] {
    std::random_device random;
    return absl::StrCat("x-peer-", random(), random(), random());
  }();
  return key.c_str();
}

Call::Scope::Scope(Call& call) { current_call = &call; }

Call::Scope::~Scope() { current_call = nullptr; }

Call* Call::Current() { return current_call; }

void Call::KeepPeer() { peer_ = PeerOf(*context_); }

Call Call::HandOver() {
  Call next(*context_, *std::exchange(log_, nullptr), std::move(start_));
  next.KeepPeer();
  return next;
}

void Call::Record(const grpc::Status& status) {
  if (log_) RecordOutcome(Outcome(*context_, status));
}

void Call::RecordOutcome(const absl::Status& outcome) {
  if (MethodLog* log = std::exchange(log_, nullptr)) {
    log->Record(start_, outcome, [this] { return peer_.empty() ? PeerOf(*context_) : peer_; });
  }
}

absl::string_view MetadataOf(const grpc::ServerContextBase& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  if (found == context.client_metadata().end()) return "";
  return {found->second.data(), found->second.size()};
}

gpr_timespec DeadlineIn(absl::Duration time) {
  if (time == absl::InfiniteDuration()) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_micros(absl::ToInt64Microseconds(time), GPR_TIMESPAN));
}

bool IsAbandoned(const grpc::ServerContextBase& context) {
  return context.IsCancelled() || ExpiresWithin(context, absl::ZeroDuration());
}

}  // namespace maitre
