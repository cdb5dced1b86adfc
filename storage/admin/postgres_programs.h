// Finds PostgreSQL's programs, where Debian and Red Hat install them and then on PATH. Each
// FAILED_PRECONDITION says what to install.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"

namespace maitre::storage {

// The folder that holds `postgres` and `initdb`: of the major version that made `cluster`, or the
// newest if it does not exist yet.
absl::StatusOr<std::filesystem::path> FindPostgresPrograms(const std::filesystem::path& cluster);

// Finds the pg_dump of a server's major version, or else the oldest one that can read that server.
// The pg_restore that comes with the server can then read its files.
absl::StatusOr<std::filesystem::path> FindPgDump(int server_version);

// The newest pg_restore, which reads the files of every pg_dump that is installed.
absl::StatusOr<std::filesystem::path> FindPgRestore();

}  // namespace maitre::storage
