#include "storage/backup.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <unistd.h>

#include <memory>
#include <optional>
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

absl::Status Dump(const Target& target, int descriptor) {
  if (isatty(descriptor) != 0) {
    return absl::InvalidArgumentError("a backup is not text; redirect it, or name a file");
  }
  return RunClient(target, "pg_dump", {"--compress=1"}, {descriptor, STDOUT_FILENO});
}

absl::Status DumpDurably(const Target& target, const fs::path& draft, const fs::path& file) {
  ASSIGN_OR_RETURN(const Descriptor output, Descriptor::Open(draft, O_WRONLY | O_CREAT | O_EXCL));
  RETURN_IF_ERROR(Dump(target, output.number()));
  if (fsync(output.number()) == 0 && rename(draft.c_str(), file.c_str()) == 0) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", file.string()));
}

absl::Status BackUp(const Target& target, const fs::path& file) {
  if (file == "-") return Dump(target, STDOUT_FILENO);
  std::error_code absent;
  if (fs::exists(file, absent) && !fs::is_regular_file(fs::symlink_status(file, absent))) {
    return absl::InvalidArgumentError(absl::StrCat(
        file.string(), " is not a plain file; name one, or - to write to standard output"));
  }
  const fs::path draft = absl::StrCat(file.string(), ".partial-", getpid());
  const absl::Status status = DumpDurably(target, draft, file);
  fs::remove(draft, absent);
  return status;
}

absl::StatusOr<std::vector<std::string>> Tables(Transaction& transaction) {
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
      SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'maitre')"));
  std::vector<std::string> tables;
  for (const Row& row : rows) tables.push_back(row.Text(0));
  return tables;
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
  return file == "-" ? Descriptor::Copy(STDIN_FILENO) : Descriptor::Open(file, O_RDONLY);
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
