#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "server/access/certificate.h"
#include "server/access/keyring.h"
#include "server/http/listener.h"
#include "server/http/site.h"
#include "server/monitoring/health.h"
#include "server/options.h"
#include "server/ports/connection_limits.h"
#include "server/ports/grpc_connections.h"
#include "server/ports/port.h"
#include "server/rpc/gate.h"
#include "server/rpc/services.h"

namespace grpc {
class Server;
namespace experimental {
class ExternalConnectionAcceptor;
}
}  // namespace grpc

namespace maitre {

// The tokens and the TLS certificate. They are loaded before the rest of the server starts, so that
// a mistake in them is reported at once.
struct Credentials {
  static absl::StatusOr<Credentials> Load(const Options& options);

  std::unique_ptr<Keyring> keyring;
  std::unique_ptr<Certificate> certificate;  // Null without TLS.
};

// The server's two ports: gRPC, and HTTP in front of it. Safe to call from many threads.
class Endpoint {
 public:
  // All must outlive it.
  static absl::StatusOr<std::unique_ptr<Endpoint>> Listen(const Options& options,
                                                          const Credentials& credentials,
                                                          storage::Database& database,
                                                          PluginFolders& plugins,
                                                          LoadedModels& models);

  ~Endpoint();

  // The lines that tell where it listens.
  const std::string& Announcement() const { return announcement_; }

  // Takes the outcome of reading the database, for health and metrics.
  void NoteDatabase(const absl::Status& read);

  // Says that it is not ready, and serves on for the drain delay. Then it refuses new calls, and
  // returns when those in progress have finished, or have been cancelled at the drain timeout.
  void Drain();

 private:
  Endpoint(const Options& options, const Credentials& credentials, storage::Database& database,
           PluginFolders& plugins, LoadedModels& models);

  absl::Status ListenForGrpc();
  bool TakeGrpcConnection(int socket, const Address& client);
  absl::Status ListenForHttp();
  absl::Status CheckPorts() const;
  void PublishHealth();
  void Close(absl::Duration time);

  const Options& options_;
  const Credentials& credentials_;
  const ConnectionLimits limits_;
  std::string announcement_ = "waiting for operations\n";
  std::stop_source stopping_;
  const Backend backend_;
  const Handlers handlers_;

  Metrics metrics_;
  CallLog call_log_;
  Health health_;
  std::mutex publishing_;
  std::map<std::string, bool> published_;  // By the name in gRPC's health service.

  GrpcConnections connections_;
  Watchdog watchdog_;
  Gate gate_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<Port> grpc_port_;
  std::jthread heartbeat_;
  std::unique_ptr<http::Site> site_;
  std::unique_ptr<http::Listener> listener_;
};

}  // namespace maitre
