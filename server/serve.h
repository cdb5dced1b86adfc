#pragma once

#include "absl/status/status.h"
#include "server/options.h"

namespace maitre {

// Starts the server's parts in order, keeps them in step with the database, and stops them in
// reverse on SIGTERM or SIGINT. Call it from the main thread.
absl::Status Serve(const Options& options);

}  // namespace maitre
