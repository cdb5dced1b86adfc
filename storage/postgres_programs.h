#pragma once

#include <filesystem>

#include "absl/status/statusor.h"

namespace maitre::storage {

// The folder that holds `postgres` and `initdb`: of the major version that made `cluster`, or the
// newest if it does not exist yet. Looks where Debian and Red Hat install them, then on PATH.
// FAILED_PRECONDITION says what to install, or how to upgrade.
absl::StatusOr<std::filesystem::path> FindPostgresPrograms(const std::filesystem::path& cluster);

}  // namespace maitre::storage
