#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

namespace grpc {
class Service;
}

namespace maitre {

// Both versions of gRPC's reflection service. The library's own registers itself, out of the
// gate's reach. They list health and the `services` that are named by the time of a call.
std::vector<std::unique_ptr<grpc::Service>> NewReflectionServices(
    const std::set<std::string>& services);

}  // namespace maitre
