#include "storage/backup.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <unistd.h>

#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "engine/records/status.h"
#include "storage/database.h"
#include "storage/migrations.h"
#include "storage/postgres_programs.h"
#include "storage/private_postgres.h"
#include "storage/process.h"

namespace maitre::storage {
namespace {

namespace fs = std::filesystem;

// A database, and the folder of the client programs that suit it. An empty one stands for PATH.
struct Target {
  std::string url;
  fs::path programs;
};

// Runs pg_dump or pg_restore, which print their own errors. Other users can read a command line,
// so the password goes by the environment.
absl::Status RunClient(const Target& target, const char* program,
                       const std::vector<std::string>& flags, std::pair<int, int> descriptor) {
  ASSIGN_OR_RETURN(const ConnectionSettings settings, ParseConnectionString(target.url));
  Command command = {.descriptors = {descriptor}};
  // They complain of a folder that this user cannot enter. Only a user's URL can name files in it.
  if (!target.programs.empty()) command.folder = "/";
  std::string connection;
  for (const auto& [keyword, value] : settings) {
    if (keyword == "sslpassword") {
      return absl::InvalidArgumentError("give sslpassword in a service file, and not in the URL");
    }
    if (keyword == "password") {
      command.environment.push_back("PGPASSWORD=" + value);
    } else {
      absl::StrAppend(&connection, keyword, "='",
                      absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"'", "\\'"}}), "' ");
    }
  }
  command.arguments = {"setpriv",         "--pdeathsig=TERM", target.programs / program,
                       "--schema=maitre", "--format=custom",  "--no-owner",
                       "--no-privileges", "--no-password",    "--dbname=" + connection};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  ASSIGN_OR_RETURN(Process process, Process::Spawn(std::move(command)));
  const Process::Exit exit = *process.Wait(absl::InfiniteDuration());
  if (exit.ok()) return absl::OkStatus();
  return absl::InternalError(absl::StrCat(program, " ended with ", exit.ToString()));
}

absl::StatusOr<std::vector<std::string>> Tables(Transaction& transaction) {
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
      SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'maitre')"));
  std::vector<std::string> tables;
  for (const Row& row : rows) tables.push_back(row.Text(0));
  return tables;
}

// pg_dump would make a sound backup of nothing. Over an earlier backup that loses it, just when a
// database has been lost, or when --backup is typed for --restore.
absl::Status CheckWorthDumping(const Target& target, bool replaces) {
  Database database(target.url);
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  ASSIGN_OR_RETURN(const std::vector<std::string> tables, Tables(transaction));
  if (tables.empty()) {
    return absl::FailedPreconditionError(
        "no maitre-server has used this database, so there is nothing to back up");
  }
  if (!replaces) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Rows some, transaction.Query(R"(
      SELECT 1 FROM datasets UNION ALL SELECT 1 FROM evaluations LIMIT 1)"));
  if (!some.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the database is empty, so its backup replaces no file; name a new one, or did you mean "
      "--restore?");
}

absl::Status Dump(const Target& target, int descriptor) {
  return RunClient(target, "pg_dump", {"--compress=1"}, {descriptor, STDOUT_FILENO});
}

// A draft is locked while it is written, so one that is not was left by a backup that was cut off.
void RemoveAbandoned(const fs::path& draft_prefix) {
  std::error_code ignored;
  for (const fs::path& draft : fs::directory_iterator(draft_prefix.parent_path(), ignored)) {
    if (!draft.filename().string().starts_with(draft_prefix.filename().string())) continue;
    const auto opened = Descriptor::Open(draft, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
    if (opened.ok() && opened->Lock(absl::ZeroDuration())) fs::remove(draft, ignored);
  }
}

absl::Status DumpDurably(const Target& target, const fs::path& draft, const fs::path& file) {
  ASSIGN_OR_RETURN(const Descriptor folder, Descriptor::Open(file.parent_path(), O_RDONLY));
  ASSIGN_OR_RETURN(const Descriptor output, Descriptor::Open(draft, O_WRONLY | O_CREAT | O_EXCL));
  output.Lock(absl::ZeroDuration());  // Without it the worst is a rename that fails.
  RETURN_IF_ERROR(Dump(target, output.number()));
  if (fsync(output.number()) != 0 || rename(draft.c_str(), file.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", file.string()));
  }
  fsync(folder.number());  // Some network file systems refuse this.
  return absl::OkStatus();
}

absl::Status BackUp(const Target& target, const fs::path& name) {
  if (name == "-") {
    if (isatty(STDOUT_FILENO) != 0) {
      return absl::InvalidArgumentError("a backup is not text; pipe it, or name a file");
    }
    RETURN_IF_ERROR(CheckWorthDumping(target, /*replaces=*/false));
    return Dump(target, STDOUT_FILENO);
  }
  const fs::path file = name.has_parent_path() ? name : "." / name;
  std::error_code absent;
  const fs::file_status earlier = fs::symlink_status(file, absent);
  if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
    return absl::InvalidArgumentError(absl::StrCat(
        name.string(), " is not a plain file; name one, or - to write to standard output"));
  }
  RETURN_IF_ERROR(CheckWorthDumping(target, fs::exists(earlier) && !fs::is_empty(file, absent)));
  const std::string draft_prefix = file.string() + ".partial-";
  RemoveAbandoned(draft_prefix);
  // Not the process id, which is the same in every container.
  const fs::path draft = absl::StrCat(draft_prefix, std::random_device()());
  const absl::Status status = DumpDurably(target, draft, file);
  fs::remove(draft, absent);
  return status;
}

absl::Status PrepareEmptySchema(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  ASSIGN_OR_RETURN(const std::vector<std::string> tables, Tables(transaction));
  if (!tables.empty()) {
    return absl::FailedPreconditionError(
        "a maitre-server has used this database, and a restore replaces nothing; restore into a "
        "new --data-dir, or a --database with no tables in the schema \"maitre\"");
  }
  RETURN_IF_ERROR(CreateSchema(transaction));
  return transaction.Commit();
}

// A dump has no statistics, without which the planner would choose badly.
absl::Status AnalyseRestored(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  ASSIGN_OR_RETURN(const std::vector<std::string> tables, Tables(transaction));
  if (tables.empty()) return absl::InvalidArgumentError("the file is a dump of something else");
  for (const std::string& table : tables) RETURN_IF_ERROR(transaction.Run("ANALYZE " + table));
  return transaction.Commit();
}

absl::Status Restore(const Target& target, const Descriptor& input) {
  Database database(target.url);
  RETURN_IF_ERROR(PrepareEmptySchema(database));
  RETURN_IF_ERROR(At(
      "nothing was restored",
      RunClient(target, "pg_restore", {"--single-transaction"}, {input.number(), STDIN_FILENO})));
  return AnalyseRestored(database);
}

absl::StatusOr<Descriptor> OpenInput(const fs::path& file) {
  if (file != "-") return Descriptor::Open(file, O_RDONLY);
  // pg_restore, in a process group of its own, would be stopped for good on reading a terminal.
  if (isatty(STDIN_FILENO) != 0) {
    return absl::InvalidArgumentError("a backup cannot be typed; pipe it in, or name a file");
  }
  return Descriptor::Copy(STDIN_FILENO);
}

}  // namespace

absl::Status BackUpDatabase(const std::string& url, const fs::path& file) {
  return BackUp({url, {}}, file);
}

absl::Status BackUpFolder(const fs::path& data_dir, const fs::path& file) {
  const absl::StatusOr<Descriptor> home = Descriptor::Open(data_dir / "postgres", O_RDONLY);
  RETURN_IF_ERROR(
      At("give the server's --data-dir, and run as its user or as root", home.status()));
  ASSIGN_OR_RETURN(const fs::path programs, FindPostgresPrograms(data_dir / "postgres/cluster"));
  const std::string url = PrivatePostgres::UrlAt(*home);
  std::unique_ptr<PrivatePostgres> started;
  if (PQping(url.c_str()) == PQPING_NO_RESPONSE) {
    ASSIGN_OR_RETURN(started, PrivatePostgres::Open(data_dir));
  }
  return BackUp({url, programs}, file);
}

absl::Status RestoreDatabase(const std::string& url, const fs::path& file) {
  ASSIGN_OR_RETURN(const Descriptor input, OpenInput(file));
  return Restore({url, {}}, input);
}

absl::Status RestoreFolder(const fs::path& data_dir, const fs::path& file) {
  ASSIGN_OR_RETURN(const Descriptor input, OpenInput(file));
  ASSIGN_OR_RETURN(const auto postgres, PrivatePostgres::Open(data_dir));
  ASSIGN_OR_RETURN(const fs::path programs, FindPostgresPrograms(data_dir / "postgres/cluster"));
  return Restore({postgres->url(), programs}, input);
}

}  // namespace maitre::storage
