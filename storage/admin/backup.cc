#include "storage/admin/backup.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "base/process.h"
#include "base/status.h"
#include "storage/admin/migrations.h"
#include "storage/admin/postgres_programs.h"
#include "storage/admin/private_postgres.h"
#include "storage/admin/restore_script.h"
#include "storage/postgres/connection_string.h"
#include "storage/postgres/database.h"

namespace maitre::storage {
namespace {

namespace fs = std::filesystem;

// The database that a backup reads.
struct Source {
  ConnectionSettings settings;
  int version = 0;  // PostgreSQL's major version.
  // The working folder for pg_dump, or empty for this process's. pg_dump complains if it cannot
  // enter the folder. The current one is kept where possible, as a user's URL may name files in it.
  fs::path folder;
};

// The command for pg_dump or pg_restore, which print their own errors. The flags leave out all
// references to things outside the schema, which another database would lack.
Command ClientCommand(const fs::path& program, const std::vector<std::string>& flags) {
  Command command = {.arguments = {"setpriv", "--pdeathsig=TERM", program, "--schema=maitre",
                                   "--format=custom", "--no-owner", "--no-privileges",
                                   "--no-security-labels", "--no-tablespaces"}};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  return command;
}

absl::Status AwaitSuccess(Process& process, const fs::path& program) {
  const Process::Exit exit = *process.Wait(absl::InfiniteDuration());
  if (exit.ok()) return absl::OkStatus();
  return absl::InternalError(absl::StrCat(program.string(), " ended with ", exit.ToString()));
}

absl::StatusOr<std::vector<std::string>> Tables(Transaction& transaction) {
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
      SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'maitre')"));
  std::vector<std::string> tables;
  for (const Row& row : rows) tables.push_back(row.Text(0));
  return tables;
}

// pg_dump succeeds on an empty database. That would overwrite a good backup just when it is needed:
// after the database has been lost, or when --backup is typed in place of --restore.
absl::Status CheckWorthDumping(Transaction& transaction, bool replaces) {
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

// Connects, checks that there is something to dump, and returns the settings that lead pg_dump to
// the same host. That is the primary, or a standby if no primary answers.
absl::StatusOr<Source> Inspect(ConnectionSettings settings, bool replaces) {
  Database database(FormatConnectionString(settings));
  absl::StatusOr<Transaction> transaction = database.Begin(Access::kRead);
  if (HasSqlState(transaction.status(), kConnectionFailure) && !settings.contains(kHostKind)) {
    settings[kHostKind] = "any";
    return Inspect(std::move(settings), replaces);
  }
  RETURN_IF_ERROR(transaction.status());
  RETURN_IF_ERROR(CheckWorthDumping(*transaction, replaces));
  ASSIGN_OR_RETURN(settings, ParseConnectionString(database.url()));
  return Source{WithDefaults(std::move(settings)), transaction->server_version() / 10000};
}

absl::Status Dump(Source source, int descriptor) {
  if (source.settings.contains("sslpassword")) {
    return absl::InvalidArgumentError("give sslpassword in a service file, and not in the URL");
  }
  ASSIGN_OR_RETURN(const fs::path program, FindPgDump(source.version));
  // Other users can read a command line, so the password goes by the environment.
  const auto password = source.settings.extract("password");
  Command command = ClientCommand(program, {"--compress=1", "--no-password",
                                            "--dbname=" + FormatConnectionString(source.settings)});
  if (password) command.environment = {"PGPASSWORD=" + password.mapped()};
  command.folder = source.folder;
  command.descriptors = {{descriptor, STDOUT_FILENO}};
  ASSIGN_OR_RETURN(Process process, Process::Spawn(std::move(command)));
  return AwaitSuccess(process, program);
}

// A draft is locked while it is written. An unlocked one was left by a backup that was cut off.
void RemoveAbandoned(const fs::path& draft_prefix) {
  std::error_code ignored;
  for (const fs::path& draft : fs::directory_iterator(draft_prefix.parent_path(), ignored)) {
    if (!draft.filename().string().starts_with(draft_prefix.filename().string())) continue;
    const auto opened = Descriptor::Open(draft, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
    if (opened.ok() && opened->Lock(absl::ZeroDuration())) fs::remove(draft, ignored);
  }
}

absl::Status DumpDurably(const Source& source, const fs::path& draft, const fs::path& file) {
  ASSIGN_OR_RETURN(const Descriptor folder, Descriptor::Open(file.parent_path(), O_RDONLY));
  ASSIGN_OR_RETURN(const Descriptor output, Descriptor::Open(draft, O_WRONLY | O_CREAT | O_EXCL));
  output.Lock(absl::ZeroDuration());  // If this fails, at worst the rename below fails too.
  RETURN_IF_ERROR(Dump(source, output.number()));
  if (fsync(output.number()) != 0 || rename(draft.c_str(), file.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", file.string()));
  }
  fsync(folder.number());  // Some network file systems refuse this.
  return absl::OkStatus();
}

absl::Status DumpTo(const std::string& url, const fs::path& working_folder, const fs::path& name) {
  const bool piped = name == "-";
  if (piped && isatty(STDOUT_FILENO) != 0) {
    return absl::InvalidArgumentError("a backup is not text; pipe it, or name a file");
  }
  const fs::path file = name.has_parent_path() ? name : "." / name;
  std::error_code absent;
  const fs::file_status earlier = piped ? fs::file_status() : fs::symlink_status(file, absent);
  if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
    return absl::InvalidArgumentError(absl::StrCat(
        name.string(), " is not a plain file; name one, or - to write to standard output"));
  }
  ASSIGN_OR_RETURN(const ConnectionSettings settings, ParseConnectionString(url));
  ASSIGN_OR_RETURN(Source source,
                   Inspect(settings, fs::exists(earlier) && !fs::is_empty(file, absent)));
  source.folder = working_folder;
  if (piped) return Dump(source, STDOUT_FILENO);

  const std::string draft_prefix = file.string() + ".partial-";
  RemoveAbandoned(draft_prefix);
  // The process id would not be unique here, because it is the same in every container.
  const fs::path draft = absl::StrCat(draft_prefix, std::random_device()());
  const absl::Status status = DumpDurably(source, draft, file);
  fs::remove(draft, absent);
  return status;
}

absl::Status PrepareEmptySchema(Transaction& transaction) {
  ASSIGN_OR_RETURN(const std::vector<std::string> tables, Tables(transaction));
  if (!tables.empty()) {
    return absl::FailedPreconditionError(
        "a maitre-server has used this database, and a restore replaces nothing; restore into a "
        "new --data-dir, or a --database with no tables in the schema \"maitre\"");
  }
  return CreateSchema(transaction);
}

// pg_restore only turns the file into SQL. So any version of it can fill any version of PostgreSQL.
absl::Status Load(Transaction& transaction, const Descriptor& input) {
  ASSIGN_OR_RETURN(const fs::path program, FindPgRestore());
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  const std::unique_ptr<FILE, int (*)(FILE*)> script(fdopen(ends[0], "r"), std::fclose);
  Command command = ClientCommand(program, {"--file=-"});
  command.folder = "/";
  command.descriptors = {{input.number(), STDIN_FILENO}, {ends[1], STDOUT_FILENO}};
  absl::StatusOr<Process> process = Process::Spawn(std::move(command));
  close(ends[1]);
  RETURN_IF_ERROR(process.status());
  const absl::Status ran = RunRestoreScript(transaction, script.get());
  // If pg_restore failed, its script was cut short and may fail in any way. Its error is the cause.
  if (std::feof(script.get()) != 0) RETURN_IF_ERROR(AwaitSuccess(*process, program));
  return ran;
}

// A dump has no statistics, without which the planner would choose badly.
absl::Status AnalyseRestored(Transaction& transaction) {
  ASSIGN_OR_RETURN(const std::vector<std::string> tables, Tables(transaction));
  if (tables.empty()) return absl::InvalidArgumentError("the file is a dump of something else");
  for (const std::string& table : tables)
    RETURN_IF_ERROR(transaction.Run("ANALYZE maitre." + table));
  return absl::OkStatus();
}

absl::StatusOr<Descriptor> OpenInput(const fs::path& file) {
  if (file != "-") return Descriptor::Open(file, O_RDONLY);
  // pg_restore runs in a process group of its own, so reading a terminal would stop it for good.
  if (isatty(STDIN_FILENO) != 0) {
    return absl::InvalidArgumentError("a backup cannot be typed; pipe it in, or name a file");
  }
  return Descriptor::Copy(STDIN_FILENO);
}

}  // namespace

absl::Status BackUp(const std::optional<std::string>& url, const fs::path& data_dir,
                    const fs::path& file) {
  if (url) return DumpTo(*url, /*working_folder=*/{}, file);
  const absl::StatusOr<Descriptor> home = Descriptor::Open(data_dir / "postgres", O_RDONLY);
  RETURN_IF_ERROR(
      At("give the server's --data-dir, and run as its user or as root", home.status()));
  PrivatePostgres::UnsetVariables();
  const std::string own_url = PrivatePostgres::UrlAt(*home);
  std::unique_ptr<PrivatePostgres> started;
  if (PQping(own_url.c_str()) == PQPING_NO_RESPONSE) {
    ASSIGN_OR_RETURN(started, PrivatePostgres::Open(data_dir));
  }
  return DumpTo(own_url, /*working_folder=*/"/", file);
}

absl::Status Restore(const std::optional<std::string>& url, const fs::path& data_dir,
                     const fs::path& file) {
  ASSIGN_OR_RETURN(const Descriptor input, OpenInput(file));
  std::unique_ptr<PrivatePostgres> postgres;
  if (!url) {
    ASSIGN_OR_RETURN(postgres, PrivatePostgres::Open(data_dir));
  }
  Database database(url ? *url : postgres->url());
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kLongWrite));
  RETURN_IF_ERROR(PrepareEmptySchema(transaction));
  RETURN_IF_ERROR(At("nothing was restored", Load(transaction, input)));
  RETURN_IF_ERROR(AnalyseRestored(transaction));
  return transaction.Commit();
}

}  // namespace maitre::storage
