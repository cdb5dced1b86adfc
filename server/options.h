#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "server/address.h"
#include "server/backup_options.h"
#include "server/operations/worker_options.h"

namespace maitre {

// The server's command line, checked and with its defaults filled in.
struct Options {
  // A libpq connection string. Without one, a private PostgreSQL runs in `data_dir`.
  std::optional<std::string> database_url;
  std::filesystem::path data_dir;
  Address grpc;
  std::optional<Address> http;
  // The host names that HTTP clients may address the server by, in lower case.
  std::vector<std::string> http_names;
  // The built-in folder, then the user's.
  std::vector<std::filesystem::path> plugin_folders;
  WorkerOptions workers;
  BackupOptions backups;
  // For loaded models. Zero stands for the default.
  int64_t model_memory_bytes = 0;
};

// The options, or else the exit code, once help or an error has been printed.
std::variant<Options, int> ParseOptions(int argc, const char* const* argv);

}  // namespace maitre
