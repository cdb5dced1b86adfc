#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/registry.h"
#include "server/serving/loaded_models.h"
#include "storage/database.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace maitre {

// The gRPC server: Maitre's services, reflection and health. Destroying it gives the calls in
// progress a few seconds, and then cancels them.
class Endpoint {
 public:
  // `address` is HOST:PORT, where port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<Endpoint>> Listen(const std::string& address,
                                                          storage::Database& database,
                                                          const Registry& registry,
                                                          LoadedModels& models);

  ~Endpoint();

  int port() const { return port_; }

 private:
  Endpoint();

  std::stop_source stopping_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace maitre
