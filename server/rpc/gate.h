#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "server/access/keyring.h"
#include "server/monitoring/call_log.h"
#include "server/options.h"
#include "server/ports/grpc_connections.h"
#include "server/rpc/handlers.h"
#include "server/rpc/watchdog.h"

namespace grpc {
class ServerBuilder;
}

namespace maitre {

// The only way to reach a handler. gRPC is given no handlers, but passes every call to the gate as
// bytes. Before the request is parsed, the gate checks the caller and the load, and gives the call
// a request id. Afterwards it counts and logs the outcome.
class Gate {
 public:
  // All must outlive the gate, and the gate must outlive the gRPC server.
  Gate(const Options& options, const Keyring& keyring, const GrpcConnections& connections,
       CallLog& log, Watchdog& watchdog, const Handlers& handlers);
  ~Gate();

  void Register(grpc::ServerBuilder& builder);

  // Calls that count towards --max-calls.
  int blocking_calls() const { return unary_calls_ + streams_; }
  // Single predictions that wait for a thread of the pool, and those that have one.
  int predictions_queued() const { return predictions_queued_; }
  int predictions_running() const { return predictions_running_; }

 private:
  struct Route;
  class Call;
  class BlockingCall;
  class GenericService;
  class PredictionService;

  const Options& options_;
  const Keyring& keyring_;
  const GrpcConnections& connections_;
  Watchdog& watchdog_;
  // Streams are counted apart, so that those whose clients have paused leave room for short calls.
  std::atomic<int> unary_calls_ = 0;
  std::atomic<int> streams_ = 0;
  std::atomic<int> predictions_queued_ = 0;
  std::atomic<int> predictions_running_ = 0;
  std::map<std::string, std::unique_ptr<const Route>> routes_;  // By "/PACKAGE.SERVICE/METHOD".
  std::unique_ptr<GenericService> generic_service_;
  std::unique_ptr<PredictionService> prediction_service_;
};

}  // namespace maitre
