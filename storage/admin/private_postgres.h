#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/process.h"

namespace maitre::storage {

// A PostgreSQL that lives in a data folder, and stops when this object or this process ends,
// however that happens. It listens only on a Unix socket that other users cannot reach. Under root
// it runs as an unprivileged user.
//
//   DATA_DIR/lock              held by the one server that uses the folder
//   DATA_DIR/postgres.log
//   DATA_DIR/postgres/         mode 0700; holds the socket
//   DATA_DIR/postgres/cluster/
//
// Call it only from the main thread: PostgreSQL stops when the thread that started it ends.
class PrivatePostgres {
 public:
  // Calls UnsetVariables, creates what is missing, and returns once PostgreSQL takes connections.
  static absl::StatusOr<std::unique_ptr<PrivatePostgres>> Open(
      const std::filesystem::path& data_dir);

  ~PrivatePostgres() { Stop(); }

  // A libpq connection string, good in any process of this user while this object lives.
  std::string url() const { return UrlAt(home_); }

  // The connection string for any PostgreSQL that runs in DATA_DIR/postgres, which `home` has open.
  static std::string UrlAt(const Descriptor& home);

  // Removes every PG* variable from the environment of this process, and so of its children. They
  // are meant for some other database, and no connection string can override PGSERVICE or PGTZ.
  static void UnsetVariables();

  bool running();

  // Starts it again after it has stopped or died.
  absl::Status Start();

  // Ends all sessions, and waits for a clean shutdown.
  void Stop();

 private:
  PrivatePostgres(std::filesystem::path data_dir, Descriptor lock, Descriptor home)
      : data_dir_(std::move(data_dir)), lock_(std::move(lock)), home_(std::move(home)) {}

  absl::StatusOr<Process> Launch(const Descriptor& home, std::vector<std::string> arguments) const;
  absl::Status CreateCluster(const Descriptor& home, const std::filesystem::path& programs) const;
  absl::Status Failure(absl::string_view what) const;

  const std::filesystem::path data_dir_;
  const Descriptor lock_;
  const Descriptor home_;
  std::optional<Process> process_;
};

}  // namespace maitre::storage
