// PostgreSQL is handed its folder as an open descriptor, and both sides name it through /proc. So
// the folder's real path may be too long for a socket, hold any character, or lie under a parent
// that the unprivileged user cannot enter.
#include "storage/admin/private_postgres.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/match.h"
#include "base/status.h"
#include "storage/admin/postgres_programs.h"

namespace maitre::storage {
namespace {

namespace fs = std::filesystem;

constexpr int kHomeInChild = 9;

// Long enough for a server that was just killed to be gone.
constexpr absl::Duration kWaitForServer = absl::Seconds(2);
// Long enough for a last checkpoint, or for recovery, after a large import.
constexpr absl::Duration kWaitForPostgres = absl::Minutes(5);

constexpr const char* kSettings[] = {
    "--listen_addresses=",
    "--port=5432",
    // Otherwise a failed row is logged with its text.
    "--log_error_verbosity=terse",
    "--log_min_error_statement=panic",
    "--log_checkpoints=off",
    // A first import then writes its rows once, not twice.
    "--wal_level=minimal",
    "--max_wal_senders=0",
    // The system's cache holds the tables, so few shared buffers are needed. Each new connection
    // maps every buffer that it uses. With 128 MB, that took a quarter of the time to load 200,000
    // reviews.
    "--shared_buffers=32MB",
    "--wal_buffers=4MB",
    // Compiling takes longer than any of Maitre's queries gains from it.
    "--jit=off",
};

std::string InChild(absl::string_view name) {
  return absl::StrCat("/proc/self/fd/", kHomeInChild, "/", name);
}

absl::Status FileError(const std::error_code& error, const fs::path& path) {
  return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot write ", path.string()));
}

// Hands a folder that root owns, and all in it, to a user that PostgreSQL agrees to run as.
absl::Status GiveToUnprivilegedUser(const fs::path& home) {
  const passwd* user = getpwnam("postgres");
  if (user == nullptr) user = getpwnam("nobody");
  if (user == nullptr) {
    return absl::FailedPreconditionError(
        "PostgreSQL will not run as root; add the user \"postgres\", or run as an ordinary user");
  }
  std::error_code error;
  std::vector<fs::path> paths(fs::recursive_directory_iterator(home, error), {});
  paths.push_back(home);
  for (const fs::path& path : paths) {
    if (lchown(path.c_str(), user->pw_uid, user->pw_gid) != 0) {
      return absl::ErrnoToStatus(errno, absl::StrCat("cannot give ", path.string(), " to the user ",
                                                     user->pw_name, "; choose another --data-dir"));
    }
  }
  return absl::OkStatus();
}

absl::Status PrepareHome(const fs::path& home) {
  struct stat info {};
  if ((mkdir(home.c_str(), 0700) != 0 && errno != EEXIST) || stat(home.c_str(), &info) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot create ", home.string()));
  }
  if (geteuid() != 0 && info.st_uid != geteuid()) {
    return absl::PermissionDeniedError(absl::StrCat(
        home.string(), " belongs to another user; run as that user, or choose another --data-dir"));
  }
  // Whoever can reach the socket is trusted.
  std::error_code error;
  fs::permissions(home, fs::perms::owner_all, error);
  RETURN_IF_ERROR(FileError(error, home));
  return info.st_uid == 0 ? GiveToUnprivilegedUser(home) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<PrivatePostgres>> PrivatePostgres::Open(const fs::path& data_dir) {
  UnsetVariables();
  std::error_code error;
  fs::create_directories(data_dir, error);
  RETURN_IF_ERROR(FileError(error, data_dir));
  ASSIGN_OR_RETURN(Descriptor lock, Descriptor::Open(data_dir / "lock", O_RDWR | O_CREAT));
  if (!lock.Lock(kWaitForServer)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "another maitre-server is using ", data_dir.string(), "; stop it, or pass --data-dir"));
  }
  RETURN_IF_ERROR(PrepareHome(data_dir / "postgres"));
  ASSIGN_OR_RETURN(Descriptor home, Descriptor::Open(data_dir / "postgres", O_RDONLY));
  auto postgres = absl::WrapUnique(new PrivatePostgres(data_dir, std::move(lock), std::move(home)));
  RETURN_IF_ERROR(postgres->Start());
  return postgres;
}

std::string PrivatePostgres::UrlAt(const Descriptor& home) {
  return absl::StrCat("host=/proc/", getpid(), "/fd/", home.number(),
                      " port=5432 user=maitre dbname=postgres");
}

void PrivatePostgres::UnsetVariables() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (absl::StartsWith(*entry, "PG")) names.emplace_back(*entry, std::strcspn(*entry, "="));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

bool PrivatePostgres::running() { return process_ && !process_->Wait(absl::ZeroDuration()); }

absl::Status PrivatePostgres::Start() {
  // Every PostgreSQL process inherits this lock. Getting it proves that the processes of an earlier
  // run are gone and their lock files stale, even if their process ids have been reused.
  const fs::path folder = data_dir_ / "postgres";
  ASSIGN_OR_RETURN(const Descriptor home, Descriptor::Open(folder, O_RDONLY));
  if (!home.Lock(kWaitForPostgres)) return Failure("an earlier PostgreSQL has not stopped");
  std::error_code absent;
  fs::remove(folder / "cluster/postmaster.pid", absent);
  fs::remove(folder / ".s.PGSQL.5432.lock", absent);

  ASSIGN_OR_RETURN(const fs::path programs, FindPostgresPrograms(folder / "cluster"));
  if (!fs::exists(folder / "cluster", absent)) RETURN_IF_ERROR(CreateCluster(home, programs));

  std::vector<std::string> arguments = {programs / "postgres", "-D", InChild("cluster"), "-k",
                                        InChild("")};
  arguments.insert(arguments.end(), std::begin(kSettings), std::end(kSettings));
  ASSIGN_OR_RETURN(Process process, Launch(home, std::move(arguments)));
  process_.emplace(std::move(process));

  const auto deadline = std::chrono::steady_clock::now() + absl::ToChronoSeconds(kWaitForPostgres);
  while (PQping(url().c_str()) != PQPING_OK) {
    if (process_->Wait(absl::Milliseconds(10)) || std::chrono::steady_clock::now() > deadline) {
      return Failure("PostgreSQL did not start");
    }
  }
  return absl::OkStatus();
}

void PrivatePostgres::Stop() {
  if (!process_) return;
  process_->Signal(SIGINT);
  process_->Wait(kWaitForPostgres);
  process_.reset();
}

absl::StatusOr<Process> PrivatePostgres::Launch(const Descriptor& home,
                                                std::vector<std::string> arguments) const {
  // setpriv sets the parent-death signal after it changes user, which would clear it. SIGINT is
  // the one on which PostgreSQL stops cleanly without waiting for its clients.
  std::vector<std::string> command = {"setpriv", "--pdeathsig=INT"};
  if (geteuid() == 0) {
    struct stat owner {};
    if (fstat(home.number(), &owner) != 0) return absl::ErrnoToStatus(errno, data_dir_.string());
    command.insert(command.end(), {absl::StrCat("--reuid=", owner.st_uid),
                                   absl::StrCat("--regid=", owner.st_gid), "--clear-groups"});
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  ASSIGN_OR_RETURN(const Descriptor log,
                   Descriptor::Open(data_dir_ / "postgres.log", O_WRONLY | O_CREAT | O_APPEND));
  return Process::Spawn({.arguments = std::move(command),
                         .environment = {"LC_ALL=C"},
                         .folder = "/",
                         .descriptors = {{log.number(), STDOUT_FILENO},
                                         {log.number(), STDERR_FILENO},
                                         {home.number(), kHomeInChild}}});
}

// The cluster is renamed into place once it is complete, so an interrupted first start does no
// harm.
absl::Status PrivatePostgres::CreateCluster(const Descriptor& home,
                                            const fs::path& programs) const {
  const fs::path unfinished = data_dir_ / "postgres/unfinished";
  std::error_code error;
  fs::remove_all(unfinished, error);
  RETURN_IF_ERROR(FileError(error, unfinished));
  ASSIGN_OR_RETURN(Process initdb,
                   Launch(home, {programs / "initdb", "-D", InChild("unfinished"), "-E", "UTF8",
                                 "--locale=C", "--username=maitre", "--auth=trust"}));
  if (!initdb.Wait(absl::InfiniteDuration())->ok()) return Failure("initdb failed");
  fs::rename(unfinished, data_dir_ / "postgres/cluster", error);
  return FileError(error, unfinished);
}

absl::Status PrivatePostgres::Failure(absl::string_view what) const {
  const fs::path path = data_dir_ / "postgres.log";
  std::ifstream log(path);
  std::string last_line;
  for (std::string line; std::getline(log, line);) {
    if (!line.empty()) last_line = line;
  }
  return absl::UnavailableError(
      absl::StrCat(what, "; see ", path.string(), ", which ends: ", last_line));
}

}  // namespace maitre::storage
