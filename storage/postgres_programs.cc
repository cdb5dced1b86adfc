#include "storage/postgres_programs.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <memory>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "storage/process.h"

namespace maitre::storage {
namespace {

namespace fs = std::filesystem;

using FoldersByVersion = std::map<int, fs::path>;

bool HasPrograms(const fs::path& folder) {
  return access((folder / "postgres").c_str(), X_OK) == 0 &&
         access((folder / "initdb").c_str(), X_OK) == 0;
}

// Adds each PARENT/PREFIX<version>/bin.
void AddVersioned(const fs::path& parent, absl::string_view prefix, FoldersByVersion& found) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, absent)) {
    int version = 0;
    if (absl::SimpleAtoi(absl::StripPrefix(entry.path().filename().string(), prefix), &version) &&
        HasPrograms(entry.path() / "bin")) {
      found.emplace(version, entry.path() / "bin");
    }
  }
}

// The major version that the programs in a folder report, or zero.
int AskVersion(const fs::path& folder) {
  const std::unique_ptr<FILE, int (*)(FILE*)> output(std::tmpfile(), std::fclose);
  if (!output) return 0;
  absl::StatusOr<Process> process =
      Process::Spawn({.arguments = {folder / "postgres", "--version"},
                      .folder = "/",
                      .descriptors = {{fileno(output.get()), STDOUT_FILENO}}});
  if (!process.ok() || !process->Wait(absl::Seconds(10))) return 0;
  std::rewind(output.get());
  int version = 0;
  return std::fscanf(output.get(), "postgres (PostgreSQL) %d", &version) == 1 ? version : 0;
}

FoldersByVersion Installed() {
  FoldersByVersion found;
  AddVersioned("/usr/lib/postgresql", "", found);
  AddVersioned("/usr", "pgsql-", found);
  const char* path = std::getenv("PATH");
  for (const absl::string_view entry : absl::StrSplit(path ? path : "", ':')) {
    const fs::path folder = std::string(entry);
    if (!folder.is_absolute() || !HasPrograms(folder)) continue;
    if (const int version = AskVersion(folder)) found.emplace(version, folder);
  }
  return found;
}

}  // namespace

absl::StatusOr<fs::path> FindPostgresPrograms(const fs::path& cluster) {
  const FoldersByVersion installed = Installed();
  int version = 0;
  if (std::ifstream(cluster / "PG_VERSION") >> version) {
    if (installed.contains(version)) return installed.at(version);
    return absl::FailedPreconditionError(absl::Substitute(
        "$0 was made by PostgreSQL $1, which is not installed. Install postgresql-$1. To move to "
        "a newer version afterwards, run maitre-server with --backup FILE, and then with "
        "--restore FILE and a new --data-dir",
        cluster.string(), version));
  }
  if (installed.empty()) {
    return absl::FailedPreconditionError(
        "PostgreSQL is not installed; install the package postgresql, or pass --database URL");
  }
  return installed.rbegin()->second;
}

}  // namespace maitre::storage
