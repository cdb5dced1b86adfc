// The whole of Maitre's schema in one file, in pg_dump's custom format. A backup is consistent,
// and may be taken while servers run. The file "-" is standard output or input.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/status.h"

namespace maitre::storage {

// Only the file's owner can read it. An earlier file is replaced only once the new one is complete,
// and never if the database is empty.
absl::Status BackUpDatabase(const std::string& url, const std::filesystem::path& file);

// The same for the private PostgreSQL of a data folder, whether or not a server is using it.
absl::Status BackUpFolder(const std::filesystem::path& data_dir, const std::filesystem::path& file);

// Restores all or nothing. FAILED_PRECONDITION if the schema has any tables.
absl::Status RestoreDatabase(const std::string& url, const std::filesystem::path& file);

// The same for a data folder, which is created if need be.
absl::Status RestoreFolder(const std::filesystem::path& data_dir,
                           const std::filesystem::path& file);

}  // namespace maitre::storage
