// The gRPC services. protos/maitre/v1 says what each call does.
#pragma once

#include <memory>
#include <stop_token>

#include "server/plugin_folders.h"
#include "server/serving/loaded_models.h"
#include "storage/postgres/database.h"

namespace grpc {
class Service;
}

namespace maitre {

class DeferredCalls;

// What the handlers work on. All of it must outlive the services.
struct Backend {
  storage::Database& database;
  PluginFolders& plugins;
  LoadedModels& models;
  DeferredCalls& deferred;
  // Tells calls that could wait for ever that the server is stopping.
  std::stop_token stopping;
  // How many calls may hold a thread at once.
  int most_calls;
};

std::unique_ptr<grpc::Service> NewLearningService(const Backend& backend);
std::unique_ptr<grpc::Service> NewPredictionService(const Backend& backend);
std::unique_ptr<grpc::Service> NewResultService(const Backend& backend);

}  // namespace maitre
