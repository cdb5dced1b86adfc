// For handlers of gRPC's callback API, which saves a change of thread but must never block. Each
// ends in Finish or in DeferredCalls::Defer.
#pragma once

#include <atomic>
#include <functional>

#include "server/rpc/watchdog.h"
#include "server/serving/thread_pool.h"

namespace grpc {
class CallbackServerContext;
class ServerUnaryReactor;
class Status;
}  // namespace grpc

namespace maitre {

grpc::ServerUnaryReactor* Finish(grpc::CallbackServerContext* context, const grpc::Status& status);

// Answers on a pool of threads what cannot be answered at once.
class DeferredCalls {
 public:
  DeferredCalls(Watchdog& watchdog, int longest_queue);

  // RESOURCE_EXHAUSTED if the queue is full. A call that is abandoned while it waits is dropped.
  // gRPC keeps the request and the response until the call is finished.
  grpc::ServerUnaryReactor* Defer(grpc::CallbackServerContext* context,
                                  std::function<grpc::Status()> answer);

  int waiting() const { return waiting_; }
  int running() const { return running_; }

 private:
  grpc::Status Answer(grpc::CallbackServerContext& context,
                      const std::function<grpc::Status()>& answer);

  Watchdog& watchdog_;
  std::atomic<int> waiting_ = 0;
  std::atomic<int> running_ = 0;
  ThreadPool pool_;
};

}  // namespace maitre
