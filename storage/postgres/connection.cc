// Adopt and Bind hide the differences between versions 6 and 7 of libpqxx.
#include "storage/postgres/connection.h"

#include <libpq-fe.h>

#include <pqxx/pqxx>
#include <utility>
#include <vector>

#include "absl/memory/memory.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "storage/postgres/connection_string.h"

// Each version deprecates calls that the other needs.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace maitre::storage {
namespace {

#if PQXX_VERSION_MAJOR >= 7

pqxx::connection Adopt(PGconn* raw) { return pqxx::connection::seize_raw_connection(raw); }

pqxx::params Bind(const std::vector<const char*>& values) {
  pqxx::params bound;
  for (const char* value : values) value ? bound.append(pqxx::zview(value)) : bound.append();
  return bound;
}

#else

// A connection policy is the way in which version 6 takes a libpq handle from outside. libpqxx
// constructs the policy itself, from a string alone, so the handle waits for it in this variable.
thread_local PGconn* handle_to_adopt = nullptr;

class AdoptingPolicy : public pqxx::connectionpolicy {
 public:
  using connectionpolicy::connectionpolicy;
  handle do_startconnect(handle current) override {
    return current ? current : std::exchange(handle_to_adopt, nullptr);
  }
};

struct AdoptedConnection : pqxx::basic_connection_base<AdoptingPolicy> {
  AdoptedConnection() { inhibit_reactivation(true); }
};

AdoptedConnection Adopt(PGconn* raw) {
  handle_to_adopt = raw;
  return {};
}

auto Bind(const std::vector<const char*>& values) {
  return pqxx::prepare::make_dynamic_params(values);
}

#endif

// libpq's verbose form of a message from PostgreSQL is "SEVERITY:  SQLSTATE: text", in any
// language. The SQLSTATE is parsed from there because libpqxx 6 leaves it out of some exceptions,
// and libpq has no other way to give that of a refused connection.
constexpr absl::string_view kAfterSeverity = ":  ";
constexpr size_t kSqlStateSize = 5;

struct Report {
  absl::string_view sqlstate;  // Empty in a message of libpq's own.
  absl::string_view text;
};

Report ParseLine(absl::string_view line) {
  const size_t severity_end = line.find(kAfterSeverity);
  if (severity_end == absl::string_view::npos) return {.text = line};
  const absl::string_view rest = line.substr(severity_end + kAfterSeverity.size());
  if (rest.find(": ") != kSqlStateSize) return {.text = line};
  return {rest.substr(0, kSqlStateSize), rest.substr(kSqlStateSize + 2)};
}

// Only the first line of the message is kept, because the others can quote a row.
absl::Status StatementError(PGconn* raw, absl::string_view message) {
  const auto [sqlstate, text] = ParseLine(message.substr(0, message.find('\n')));
  const bool lost = sqlstate.empty() || PQstatus(raw) != CONNECTION_OK;
  return SqlError(lost ? kConnectionFailure : sqlstate, text);
}

// The message has one or more lines for each host that was tried. All of them are kept.
absl::Status OpeningError(absl::string_view message) {
  absl::string_view sqlstate = kConnectionFailure;
  std::vector<absl::string_view> lines;
  for (const absl::string_view line : absl::StrSplit(message, '\n', absl::SkipWhitespace())) {
    if (absl::StartsWith(line, "LOCATION:")) continue;  // In PostgreSQL's source code.
    lines.push_back(absl::StripAsciiWhitespace(line));
    if (const Report report = ParseLine(line); !report.sqlstate.empty()) sqlstate = report.sqlstate;
  }
  return ConnectionError(sqlstate, absl::StrJoin(lines, "; "));
}

}  // namespace

struct Connection::Session {
  explicit Session(PGconn* raw) : connection(Adopt(raw)) {}

  decltype(Adopt(nullptr)) connection;
};

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::string& url) {
  ASSIGN_OR_RETURN(const ConnectionSettings settings, ParseConnectionString(url));
  PGconn* raw = PQconnectdb(FormatConnectionString(WithDefaults(settings)).c_str());
  if (PQstatus(raw) != CONNECTION_OK && absl::StrContains(PQerrorMessage(raw), kAfterSeverity)) {
    // PostgreSQL has refused. The verbosity can only be set now, so its SQLSTATE takes another try.
    PQsetErrorVerbosity(raw, PQERRORS_VERBOSE);
    PQreset(raw);
  }
  if (PQstatus(raw) != CONNECTION_OK) {
    const absl::Status error = OpeningError(PQerrorMessage(raw));
    PQfinish(raw);
    return error;
  }
  try {
    return absl::WrapUnique(
        new Connection(raw, FormatConnectionString(WithReachedHostFirst(settings, raw))));
  } catch (const std::runtime_error& error) {
    return OpeningError(error.what());
  }
}

Connection::Connection(pg_conn* raw, std::string url)
    : raw_(raw), url_(std::move(url)), session_(std::make_unique<Session>(raw)) {
  PQsetErrorVerbosity(raw, PQERRORS_VERBOSE);
}

Connection::~Connection() = default;

absl::StatusOr<Rows> Connection::Execute(const std::string& sql,
                                         absl::Span<const Parameter> parameters) {
  std::vector<const char*> values;
  for (const Parameter& parameter : parameters) {
    const std::optional<std::string>& text = parameter.text();
    if (text && absl::StrContains(*text, '\0')) {
      return absl::InvalidArgumentError("a name or id holds a NUL character; remove it");
    }
    values.push_back(text ? text->c_str() : nullptr);
  }
  if (watch_.interrupted()) return Interruption::Error();
  if (PQstatus(raw_) != CONNECTION_OK) return SqlError(kConnectionFailure, "connection lost");
  try {
    // Database::Begin sends BEGIN together with its settings. A pqxx::work would take a round trip
    // for BEGIN alone. In version 6 it also rolls back after a failed script, savepoints and all.
    pqxx::nontransaction statement(session_->connection);
    return Row::AllOf(values.empty() ? statement.exec(sql)
                                     : statement.exec_params(sql, Bind(values)));
  } catch (const pqxx::failure& error) {
    return watch_.interrupted() ? Interruption::Error() : StatementError(raw_, error.what());
  }
}

absl::StatusOr<bool> Connection::AwaitNotification(absl::Duration timeout) try {
  const timeval time = absl::ToTimeval(timeout);
  return session_->connection.await_notification(time.tv_sec, time.tv_usec) > 0;
} catch (const std::runtime_error& error) {
  return SqlError(kConnectionFailure, error.what());
}

void Connection::RollBack() {
  if (PQtransactionStatus(raw_) == PQTRANS_INTRANS || in_failed_transaction()) {
    Execute("ROLLBACK").IgnoreError();
  }
}

int Connection::server_version() const { return session_->connection.server_version(); }

int Connection::backend_pid() const { return session_->connection.backendpid(); }

bool Connection::in_failed_transaction() const {
  return PQtransactionStatus(raw_) == PQTRANS_INERROR;
}

bool Connection::idle() const {
  return !watch_.interrupted() && PQtransactionStatus(raw_) == PQTRANS_IDLE;
}

void RawResultDeleter::operator()(pg_result* result) const { PQclear(result); }

absl::Status RawStatus(pg_conn* connection, const pg_result* result) {
  const ExecStatusType outcome = PQresultStatus(result);
  if (outcome != PGRES_FATAL_ERROR && outcome != PGRES_BAD_RESPONSE) return absl::OkStatus();
  return StatementError(connection,
                        result ? PQresultErrorMessage(result) : PQerrorMessage(connection));
}

}  // namespace maitre::storage
