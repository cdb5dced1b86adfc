#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/http/listener.h"
#include "server/http/site.h"
#include "server/options.h"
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
  static absl::StatusOr<std::unique_ptr<Endpoint>> Listen(const Options& options,
                                                          storage::Database& database,
                                                          PluginFolders& plugins,
                                                          LoadedModels& models);

  ~Endpoint();

  // The lines that tell where it listens.
  const std::string& Announcement() const { return announcement_; }

 private:
  Endpoint();

  std::stop_source stopping_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<http::Site> site_;
  std::unique_ptr<http::Listener> listener_;
  std::string announcement_;
};

}  // namespace maitre
