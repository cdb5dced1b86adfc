#pragma once

#include <memory>
#include <thread>

namespace grpc {
class Channel;
}  // namespace grpc

namespace maitre {

// Each of gRPC's threads for callbacks sleeps for 100 ms after a second with no work, so on a quiet
// server a prediction could wait that long. This keeps one of them awake, with two health checks a
// second on a channel within the process, until the result is destroyed.
std::jthread StartHeartbeat(std::shared_ptr<grpc::Channel> channel);

}  // namespace maitre
