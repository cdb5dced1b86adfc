#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/http/exchange.h"
#include "server/http/gateway.h"

namespace maitre::http {

// All that the HTTP port serves, and to whom. Safe to call from many threads.
class Site {
 public:
  // `channel` leads to the gRPC server. For `own_names`, see origin.h.
  Site(std::shared_ptr<grpc::Channel> channel, std::vector<std::string> own_names)
      : gateway_(std::move(channel)), own_names_(std::move(own_names)) {}

  Response Answer(const Request& request);

 private:
  Gateway gateway_;
  const std::vector<std::string> own_names_;
};

}  // namespace maitre::http
