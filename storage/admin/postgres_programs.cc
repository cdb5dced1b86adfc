#include "storage/admin/postgres_programs.h"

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
#include "base/process.h"

namespace maitre::storage {
namespace {

namespace fs = std::filesystem;

using ProgramsByVersion = std::map<int, fs::path>;

bool CanRun(const fs::path& program) { return access(program.c_str(), X_OK) == 0; }

// Adds each PARENT/PREFIX<version>/bin/NAME.
void AddVersioned(const fs::path& parent, absl::string_view prefix, const char* name,
                  ProgramsByVersion& found) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, absent)) {
    const fs::path program = entry.path() / "bin" / name;
    int version = 0;
    if (absl::SimpleAtoi(absl::StripPrefix(entry.path().filename().string(), prefix), &version) &&
        CanRun(program)) {
      found.emplace(version, program);
    }
  }
}

// The major version that a program reports, or zero.
int AskVersion(const fs::path& program) {
  const std::unique_ptr<FILE, int (*)(FILE*)> output(std::tmpfile(), std::fclose);
  if (!output) return 0;
  absl::StatusOr<Process> process =
      Process::Spawn({.arguments = {program, "--version"},
                      .folder = "/",
                      .descriptors = {{fileno(output.get()), STDOUT_FILENO}}});
  if (!process.ok() || !process->Wait(absl::Seconds(10))) return 0;
  std::rewind(output.get());
  int version = 0;
  return std::fscanf(output.get(), "%*s (PostgreSQL) %d", &version) == 1 ? version : 0;
}

ProgramsByVersion Installed(const char* name) {
  ProgramsByVersion found;
  AddVersioned("/usr/lib/postgresql", "", name, found);
  AddVersioned("/usr", "pgsql-", name, found);
  const char* path = std::getenv("PATH");
  for (const absl::string_view entry : absl::StrSplit(path ? path : "", ':')) {
    const fs::path program = fs::path(std::string(entry)) / name;
    if (!program.is_absolute() || !CanRun(program)) continue;
    if (const int version = AskVersion(program)) found.emplace(version, program);
  }
  return found;
}

}  // namespace

absl::StatusOr<fs::path> FindPostgresPrograms(const fs::path& cluster) {
  ProgramsByVersion installed = Installed("postgres");
  std::erase_if(installed,
                [](const auto& each) { return !CanRun(each.second.parent_path() / "initdb"); });
  int version = 0;
  if (std::ifstream(cluster / "PG_VERSION") >> version) {
    if (installed.contains(version)) return installed.at(version).parent_path();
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
  return installed.rbegin()->second.parent_path();
}

absl::StatusOr<fs::path> FindPgDump(int server_version) {
  const ProgramsByVersion installed = Installed("pg_dump");
  const auto oldest_able = installed.lower_bound(server_version);
  if (oldest_able != installed.end()) return oldest_able->second;
  return absl::FailedPreconditionError(absl::Substitute(
      "the database is PostgreSQL $0, and no pg_dump of that version or a later one is installed; "
      "install postgresql-client-$0, or put its pg_dump on PATH",
      server_version));
}

absl::StatusOr<fs::path> FindPgRestore() {
  const ProgramsByVersion installed = Installed("pg_restore");
  if (!installed.empty()) return installed.rbegin()->second;
  return absl::FailedPreconditionError(
      "pg_restore is not installed; install the package postgresql-client");
}

}  // namespace maitre::storage
