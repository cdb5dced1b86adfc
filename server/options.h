#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "server/operations/worker_options.h"

namespace maitre {

// The server's command line, checked and with its defaults filled in.
struct Options {
  // A libpq connection string. Without one, a private PostgreSQL runs in `data_dir`.
  std::optional<std::string> database_url;
  std::filesystem::path data_dir;
  std::string host;
  int port = 0;
  // The built-in folder, then the user's.
  std::vector<std::filesystem::path> plugin_folders;
  WorkerOptions workers;
};

// The options, or else the exit code, once help or an error has been printed.
std::variant<Options, int> ParseOptions(int argc, const char* const* argv);

}  // namespace maitre
