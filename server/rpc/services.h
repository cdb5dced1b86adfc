// The gRPC services. protos/maitre/v1 says what each call does.
#pragma once

#include <stop_token>

#include "server/plugin_folders.h"
#include "server/rpc/handlers.h"
#include "server/serving/loaded_models.h"
#include "storage/postgres/database.h"

namespace maitre {

// What the handlers work on. It must outlive them.
struct Backend {
  storage::Database& database;
  PluginFolders& plugins;
  LoadedModels& models;
  // Tells calls that could wait for ever that the server is stopping.
  std::stop_token stopping;
  // How many calls may hold a thread at once.
  int most_calls;
};

void AddDatasetService(const Backend& backend, Handlers& handlers);
void AddLearningService(const Backend& backend, Handlers& handlers);
void AddPredictionService(const Backend& backend, Handlers& handlers);
void AddResultService(const Backend& backend, Handlers& handlers);

// Adds reflection, which lists the services that have been added before it. gRPC's own reflection
// would need no token, as it bypasses the gate, and it lacks version 1 of the protocol.
void AddReflectionService(Handlers& handlers);

}  // namespace maitre
