#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/time.h"
#include "api/address.h"
#include "server/operations/worker_options.h"

namespace maitre {

// The server's command line, checked and with its defaults filled in.
struct Options {
  // A libpq connection string. Without one, a private PostgreSQL runs in `data_dir`.
  std::optional<std::string> database_url;
  std::filesystem::path data_dir;
  // The most connections that calls share.
  int database_connections = 16;
  // Without a gRPC port, the process only runs operations.
  std::optional<Address> grpc;
  std::optional<Address> http;
  // The host names that HTTP clients may address the server by, in lower case.
  std::vector<std::string> http_names;
  std::optional<std::filesystem::path> token_file;
  // Either both of these are set, or neither is.
  std::filesystem::path tls_certificate;
  std::filesystem::path tls_key;
  // Whether other machines can reach a port that lacks tokens or TLS.
  bool exposed = false;
  // Whether, without tokens, everybody who can reach a port is admitted.
  bool allow_remote = false;

  // The most calls that may hold a thread, as all but single predictions do. As many streams may
  // run besides.
  int most_calls = 256;
  // The most connections to the gRPC port.
  int most_connections = 4096;
  // The memory for requests that are arriving or waiting, on each port.
  int64_t request_memory_bytes = 256 << 20;
  // How long a call may wait for its client to send or to read. It is long, because a pipe may
  // stall while an earlier command sorts, or while a person reads a page.
  absl::Duration stream_timeout = absl::Minutes(30);
  // The most single predictions that may wait for a thread.
  int longest_queue = 1024;
  absl::Duration drain_delay = absl::ZeroDuration();
  absl::Duration drain_timeout = absl::Seconds(10);
  bool log_all_calls = false;

  // The built-in folder, then the user's.
  std::vector<std::filesystem::path> plugin_folders;
  WorkerOptions workers;
  // If one of these is set, the process makes or restores a backup in place of serving.
  std::string backup_file;
  std::string restore_file;
  // The memory for loaded models. Zero stands for the default.
  int64_t model_memory_bytes = 0;
};

// The options, or else the exit code, once help, a new token or an error has been printed.
// It blanks a database URL in `argv`, which `ps` shows to every user.
std::variant<Options, int> ParseOptions(int argc, char** argv);

}  // namespace maitre
