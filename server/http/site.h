#pragma once

#include <memory>
#include <string>

#include "absl/types/span.h"
#include "server/access/keyring.h"
#include "server/http/exchange.h"
#include "server/http/gateway.h"
#include "server/monitoring/call_log.h"

namespace maitre {
class Health;
}

namespace maitre::http {

// All that the HTTP port serves, and to whom. Safe to call from many threads.
class Site {
 public:
  struct Parts {
    const Keyring& keyring;
    CallLog& call_log;
    const Metrics& metrics;
    const Health& health;
    absl::Span<const std::string> own_names;  // See origin.h.
  };

  // `channel` leads to the gRPC server, or is null if there is none. See Gateway for `most_calls`.
  Site(std::shared_ptr<grpc::Channel> channel, int most_calls, const Parts& parts)
      : gateway_(std::move(channel), most_calls), parts_(parts) {}

  Response Answer(const Request& request);

 private:
  Response Call(const google::protobuf::MethodDescriptor& method, const Request& request);
  absl::StatusOr<Response> Get(const Request& request) const;
  absl::Status CheckHostName(const Request& request) const;
  // Decides on a request for an RPC or the metrics. The dashboard's files need no such check.
  Keyring::Decision Admit(const Request& request, Role needed) const;

  Gateway gateway_;
  const Parts parts_;
};

}  // namespace maitre::http
