// The only file that sees libpqxx. Adopt and Bind hide how its versions 6 and 7 differ.
#include "storage/connection.h"

#include <libpq-fe.h>

#include <pqxx/pqxx>
#include <utility>
#include <vector>

#include "absl/memory/memory.h"
#include "absl/strings/match.h"
#include "engine/records/status.h"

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

// Version 6 hides its libpq handle, and takes one from outside only through a policy.
class AdoptingPolicy : public pqxx::connectionpolicy {
 public:
  explicit AdoptingPolicy(PGconn* raw) : connectionpolicy(""), raw_(raw) {}
  handle do_startconnect(handle current) override {
    return current ? current : std::exchange(raw_, nullptr);
  }

 private:
  PGconn* raw_;
};

class AdoptedConnection : private AdoptingPolicy, public pqxx::connection_base {
 public:
  explicit AdoptedConnection(PGconn* raw)
      : AdoptingPolicy(raw), connection_base(static_cast<AdoptingPolicy&>(*this)) {
    init();
    inhibit_reactivation(true);
  }
  ~AdoptedConnection() override { close(); }
};

AdoptedConnection Adopt(PGconn* raw) { return AdoptedConnection(raw); }

auto Bind(const std::vector<const char*>& values) {
  return pqxx::prepare::make_dynamic_params(values);
}

#endif

Rows Copy(const pqxx::result& result) {
  Rows rows;
  rows.reserve(result.size());
  for (const auto& row : result) {
    std::vector<std::optional<std::string>> fields;
    for (const auto& field : row) {
      fields.emplace_back();
      if (!field.is_null()) fields.back().emplace(field.c_str(), field.size());
    }
    rows.emplace_back(std::move(fields));
  }
  return rows;
}

// Of a URL whose password has a bare @ or /, libpq takes the rest for a host or a port.
bool HoldsPartOfPassword(const ConnectionSettings& settings) {
  const auto host = settings.find("host");
  const auto port = settings.find("port");
  const auto name = settings.find("dbname");
  return (host != settings.end() && !host->second.starts_with('/') &&
          host->second.find('@', 1) != std::string::npos) ||
         (port != settings.end() &&
          (port->second.find_first_not_of("0123456789,") != std::string::npos ||
           (name != settings.end() && !settings.contains("user") &&
            absl::StrContains(name->second, '@'))));
}

}  // namespace

// libpq's own complaints would quote the string, password and all.
absl::StatusOr<ConnectionSettings> ParseConnectionString(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  ConnectionSettings settings;
  for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  if (options && !HoldsPartOfPassword(settings)) return settings;
  return absl::InvalidArgumentError(
      "the database URL is malformed; write it as postgresql://USER:PASSWORD@HOST/DATABASE, with "
      "%40 for an @ in the password and %2F for a /");
}

class Connection::Session {
 public:
  explicit Session(PGconn* raw) : connection_(Adopt(raw)) {}

  pqxx::result Execute(const std::string& sql, const std::vector<const char*>& values) {
    // Transaction sends its own BEGIN and COMMIT, which then cover the raw libpq calls too.
    pqxx::nontransaction statement(connection_);
    return values.empty() ? statement.exec(sql) : statement.exec_params(sql, Bind(values));
  }

 private:
  decltype(Adopt(nullptr)) connection_;
};

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::string& url) {
  RETURN_IF_ERROR(ParseConnectionString(url).status());
  // The URL, passed as "dbname", overrides what stands before it. A host that vanishes is given up
  // after a minute, where TCP by itself would wait from a quarter of an hour to two.
  const char* const keys[] = {
      "connect_timeout",  "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
      "application_name", "dbname",          "client_encoding",     nullptr};
  const char* const values[] = {"10", "20", "10", "60000", "maitre", url.c_str(), "UTF8", nullptr};
  PGconn* raw = PQconnectdbParams(keys, values, /*expand_dbname=*/1);
  if (PQstatus(raw) != CONNECTION_OK) {
    const absl::Status error = RawStatus(raw, nullptr);
    PQfinish(raw);
    return error;
  }
  try {
    return absl::WrapUnique(new Connection(raw));
  } catch (const std::runtime_error& error) {
    return SqlError(kConnectionFailure, error.what());
  }
}

Connection::Connection(pg_conn* raw) : raw_(raw), session_(std::make_unique<Session>(raw)) {}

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
  if (tripwire_.tripped()) return Interruption::Error();
  if (PQstatus(raw_) != CONNECTION_OK) return SqlError(kConnectionFailure, "connection lost");
  try {
    return Copy(session_->Execute(sql, values));
  } catch (const pqxx::sql_error& error) {
    const bool lost = PQstatus(raw_) != CONNECTION_OK;
    return SqlError(lost ? kConnectionFailure : error.sqlstate(), error.what());
  } catch (const pqxx::failure& error) {
    if (tripwire_.tripped()) return Interruption::Error();
    return SqlError(kConnectionFailure, error.what());
  }
}

bool Connection::idle() const {
  return !tripwire_.tripped() && PQtransactionStatus(raw_) == PQTRANS_IDLE;
}

void RawResultDeleter::operator()(pg_result* result) const { PQclear(result); }

absl::Status RawStatus(pg_conn* connection, const pg_result* result) {
  const ExecStatusType outcome = PQresultStatus(result);
  if (outcome != PGRES_FATAL_ERROR && outcome != PGRES_BAD_RESPONSE) return absl::OkStatus();
  const char* sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (sqlstate == nullptr) return SqlError(kConnectionFailure, PQerrorMessage(connection));
  return SqlError(sqlstate, PQresultErrorMessage(result));
}

}  // namespace maitre::storage
