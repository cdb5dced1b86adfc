#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "server/access/keyring.h"
#include "server/monitoring/call_log.h"
#include "server/ports/grpc_connections.h"
#include "server/rpc/watchdog.h"

namespace grpc {
class ServerBuilder;
class Service;
}  // namespace grpc

namespace maitre {

// The one way in to every handler. Before a request is even parsed, it checks the caller and the
// load, and gives the call a request id. Afterwards it sees to the metrics and the log.
class Gate {
 public:
  // `most_blocking` bounds the calls that hold a thread each. Streams and unary calls each get that
  // many, so that streams whose clients have paused cannot crowd out short calls.
  Gate(const Keyring& keyring, const GrpcConnections& connections, CallLog& log, Watchdog& watchdog,
       int most_blocking)
      : keyring_(keyring),
        connections_(connections),
        log_(log),
        watchdog_(watchdog),
        most_blocking_(most_blocking) {}

  // Registers the services with the gate before each of their methods.
  void Register(const std::vector<std::unique_ptr<grpc::Service>>& services,
                grpc::ServerBuilder& builder);

  // The full names of the services registered.
  const std::set<std::string>& services() const { return services_; }
  int blocking_calls() const { return unary_calls_ + streams_; }
  // The threads that gRPC needs: one for each admitted call, and some that poll and refuse.
  int most_threads() const { return 2 * most_blocking_ + kSpareThreads; }

 private:
  class Handler;

  static constexpr int kSpareThreads = 64;

  const Keyring& keyring_;
  const GrpcConnections& connections_;
  CallLog& log_;
  Watchdog& watchdog_;
  const int most_blocking_;
  std::atomic<int> unary_calls_ = 0;
  std::atomic<int> streams_ = 0;
  std::set<std::string> services_;
};

}  // namespace maitre
