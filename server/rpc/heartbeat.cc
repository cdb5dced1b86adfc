#include "server/rpc/heartbeat.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <utility>

#include "server/rpc/call.h"

namespace maitre {
namespace {

constexpr std::chrono::milliseconds kPeriod(500);

void Beat(grpc::GenericStub& stub) {
  grpc::ClientContext context;
  context.set_deadline(DeadlineIn(absl::FromChrono(kPeriod)));
  const grpc::Slice nothing;
  const grpc::ByteBuffer request(&nothing, 1);
  grpc::ByteBuffer response;
  const auto answered = std::make_shared<std::promise<void>>();
  stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &response,
                 [answered](const grpc::Status&) { answered->set_value(); });
  answered->get_future().wait();
}

}  // namespace

std::jthread StartHeartbeat(std::shared_ptr<grpc::Channel> channel) {
  return std::jthread([channel = std::move(channel)](const std::stop_token& stop) {
    grpc::GenericStub stub(channel);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, kPeriod, [&] { return stop.stop_requested(); })) Beat(stub);
  });
}

}  // namespace maitre
