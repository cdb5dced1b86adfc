#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "server/access/keyring.h"
#include "server/monitoring/call_log.h"
#include "server/rpc/watchdog.h"

namespace grpc {
class ServerBuilder;
class Service;
}  // namespace grpc

namespace maitre {

// The one way in to every handler. Before a request is even parsed, it checks the token and the
// load, and gives the call a request id. Afterwards it sees to the metrics and the log.
class Gate {
 public:
  // `most_blocking` bounds the calls that hold a thread each.
  Gate(const Keyring& keyring, CallLog& log, Watchdog& watchdog, int most_blocking)
      : keyring_(keyring), log_(log), watchdog_(watchdog), most_blocking_(most_blocking) {}

  // Registers the services with the gate before each of their methods.
  void Register(const std::vector<std::unique_ptr<grpc::Service>>& services,
                grpc::ServerBuilder& builder);

  // The full names of the services registered.
  const std::set<std::string>& services() const { return services_; }
  int blocking_calls() const { return blocking_; }

 private:
  class Handler;

  const Keyring& keyring_;
  CallLog& log_;
  Watchdog& watchdog_;
  const int most_blocking_;
  std::atomic<int> blocking_ = 0;
  std::set<std::string> services_;
};

}  // namespace maitre
