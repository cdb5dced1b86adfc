// The whole of Maitre's schema in one file, in pg_dump's custom format. A backup is consistent,
// and may be taken while servers run. The file "-" is standard output or input.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/status.h"

namespace maitre::storage {

// Both work on the database at `url` or, without one, on the private PostgreSQL of `data_dir`.

// Only the file's owner can read it. An earlier file is replaced only once the new one is complete,
// and never if the database is empty.
absl::Status BackUp(const std::optional<std::string>& url, const std::filesystem::path& data_dir,
                    const std::filesystem::path& file);

// Restores all or nothing, and creates `data_dir` if need be. FAILED_PRECONDITION if the schema has
// any tables.
absl::Status Restore(const std::optional<std::string>& url, const std::filesystem::path& data_dir,
                     const std::filesystem::path& file);

}  // namespace maitre::storage
