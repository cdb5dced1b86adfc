#include "server/rpc/watchdog.h"

#include <grpc/grpc.h>
#include <grpcpp/server_context.h>

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/rpc/call.h"

namespace maitre {
namespace {

// gRPC tells a blocking handler of a cancellation only when asked.
constexpr std::chrono::milliseconds kPatrolPeriod(50);

}  // namespace

Watchdog::Watch::Watch(Watchdog& watchdog, grpc::ServerContextBase& context,
                       absl::Duration at_least, absl::Duration at_most)
    : watchdog_(watchdog),
      context_(context),
      interruption_(watchdog.Add({&context, at_least, at_most})) {}

Watchdog::Watch::~Watch() {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.entries_.erase(&context_);
}

Watchdog::Watchdog(absl::Duration longest_silence)
    : longest_silence_(longest_silence),
      thread_([this](const std::stop_token& stop) { Patrol(stop); }) {}

void Watchdog::NoteWait(const grpc::ServerContextBase& context, Wait wait) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(&context); found != entries_.end()) {
    found->second.wait = wait;
    found->second.waiting_since = Clock::now();
  }
}

absl::Status Watchdog::SilenceOf(const grpc::ServerContextBase& context) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(&context);
  return found == entries_.end() ? absl::OkStatus() : found->second.silence;
}

void Watchdog::EndAllIn(absl::Duration time) {
  const std::lock_guard lock(mutex_);
  end_ = Clock::now() + absl::ToChronoNanoseconds(time);
}

std::stop_token Watchdog::Add(Entry entry) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(asleep_, false)) added_.notify_one();
  const grpc::ServerContextBase* key = entry.context;
  return entries_.insert_or_assign(key, std::move(entry)).first->second.stop.get_token();
}

void Watchdog::Patrol(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    asleep_ = entries_.empty();
    added_.wait(lock, stop, [this] { return !asleep_; });
    added_.wait_for(lock, stop, kPatrolPeriod, [] { return false; });
    const Clock::time_point now = Clock::now();
    for (auto& [context, entry] : entries_) Inspect(entry, now);
  }
}

void Watchdog::Inspect(Entry& entry, Clock::time_point now) const {
  const absl::Duration age = absl::FromChrono(now - entry.start);
  const bool spared = age < entry.at_least && now < end_;
  if (age >= entry.at_most || (!spared && IsAbandoned(*entry.context))) entry.stop.request_stop();

  if (entry.wait == Wait::kNothing || !entry.silence.ok() ||
      absl::FromChrono(now - entry.waiting_since) < longest_silence_) {
    return;
  }
  const std::string reason =
      absl::StrCat("the client ", entry.wait == Wait::kToReceive ? "sent" : "read", " nothing for ",
                   absl::FormatDuration(longest_silence_),
                   ", so the server ended the call; its --stream-timeout sets that time");
  entry.silence = absl::DeadlineExceededError(reason);
  // First, so that a handler that takes the end of its stream for a clean one can commit nothing.
  entry.stop.request_stop();
  // TryCancel cannot give a reason.
  grpc_call_cancel_with_status(entry.context->c_call(), GRPC_STATUS_DEADLINE_EXCEEDED,
                               reason.c_str(), nullptr);
}

}  // namespace maitre
