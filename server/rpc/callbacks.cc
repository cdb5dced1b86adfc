#include "server/rpc/callbacks.h"

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <algorithm>
#include <utility>

#include "server/rpc/call.h"
#include "server/rpc/status.h"

namespace maitre {
namespace {

// Enough that a few calls waiting for a model to load leave threads for the others.
constexpr unsigned kFewestThreads = 8;

// A prediction that has begun fills caches. Were it stopped at its deadline, a client with a short
// one would never get an answer.
constexpr absl::Duration kTimeToFillCaches = absl::Seconds(10);

}  // namespace

grpc::ServerUnaryReactor* Finish(grpc::CallbackServerContext* context, const grpc::Status& status) {
  Call::Current()->Record(status);
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(status);
  return reactor;
}

DeferredCalls::DeferredCalls(Watchdog& watchdog, int longest_queue)
    : watchdog_(watchdog),
      pool_(std::max(kFewestThreads, std::thread::hardware_concurrency()), longest_queue) {}

grpc::ServerUnaryReactor* DeferredCalls::Defer(grpc::CallbackServerContext* context,
                                               std::function<grpc::Status()> answer) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  const auto finish = [reactor, call = std::make_shared<Call>(Call::Current()->HandOver())](
                          const grpc::Status& status) {
    call->Record(status);
    reactor->Finish(status);
  };
  ++waiting_;
  const bool queued = pool_.TrySubmit([this, context, finish, answer = std::move(answer)] {
    ++running_;
    --waiting_;
    finish(Answer(*context, answer));
    --running_;
  });
  if (!queued) {
    --waiting_;
    finish(ToGrpc(Busy()));
  }
  return reactor;
}

grpc::Status DeferredCalls::Answer(grpc::CallbackServerContext& context,
                                   const std::function<grpc::Status()>& answer) {
  if (IsAbandoned(context)) return {grpc::DEADLINE_EXCEEDED, "the call expired in the queue"};
  const Watchdog::Watch watch(watchdog_, context, kTimeToFillCaches, Watchdog::kLongestUnaryCall);
  return answer();
}

}  // namespace maitre
