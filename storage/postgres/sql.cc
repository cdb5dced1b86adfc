#include "storage/postgres/sql.h"

#include <cstdlib>
#include <pqxx/pqxx>

#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/time_util.h"

namespace maitre::storage {
namespace {

struct ErrorClass {
  absl::string_view sqlstate_prefix;
  absl::StatusCode code;
  absl::string_view summary;
};

constexpr absl::string_view kUnreachable = "the database is unreachable; retry once it is back";
constexpr ErrorClass kErrorClasses[] = {
    {"08", absl::StatusCode::kUnavailable, kUnreachable},
    {"57P", absl::StatusCode::kUnavailable, kUnreachable},
    {"25P03", absl::StatusCode::kUnavailable, kUnreachable},
    {"25P04", absl::StatusCode::kUnavailable, kUnreachable},
    {kReadOnly, absl::StatusCode::kUnavailable,
     "the database is read-only; retry once it takes writes"},
    {"57014", absl::StatusCode::kUnavailable, "the database cancelled a statement; retry"},
    {"22", absl::StatusCode::kInvalidArgument, "the database cannot store a value"},
    {"23505", absl::StatusCode::kAlreadyExists, "the database already has this key"},
    {"23503", absl::StatusCode::kFailedPrecondition, "one stored record depends on another"},
    {"40", absl::StatusCode::kAborted, "another change came first; retry"},
    {"55P03", absl::StatusCode::kAborted, "another change is under way; retry"},
    {"42501", absl::StatusCode::kPermissionDenied, "the database user needs more rights"},
    {"53", absl::StatusCode::kResourceExhausted, "the database is out of room"},
    {"54", absl::StatusCode::kInvalidArgument, "a value is too large for the database"},
};

constexpr absl::string_view kSqlStatePayload = "maitre/sqlstate";

absl::Status WithSqlState(absl::Status status, absl::string_view sqlstate) {
  status.SetPayload(kSqlStatePayload, absl::Cord(sqlstate));
  return status;
}

}  // namespace

Parameter::Parameter(double number) : text_(absl::StrFormat("%.17g", number)) {}

Parameter::Parameter(const std::vector<std::string>& texts) {
  const auto quote = [](std::string* out, const std::string& text) {
    absl::StrAppend(out, "\"", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
  };
  text_ = absl::StrCat("{", absl::StrJoin(texts, ",", quote), "}");
}

Parameter::Parameter(const google::protobuf::Message& message) {
  // Empty text is not JSON, so the statement fails if the message cannot be printed.
  if (!google::protobuf::util::MessageToJsonString(message, &text_.emplace()).ok()) text_->clear();
}

Rows Row::AllOf(const pqxx::result& result) {
  const auto shared = std::make_shared<const pqxx::result>(result);
  Rows rows;
  rows.reserve(result.size());
  for (int i = 0; i < static_cast<int>(result.size()); ++i) rows.push_back(Row(shared, i));
  return rows;
}

size_t Row::bytes() const {
  size_t sum = 0;
  for (const auto& field : (*result_)[index_]) sum += field.size();
  return sum;
}

absl::string_view Row::View(int column) const {
  const pqxx::field field = (*result_)[index_][column];
  return {field.c_str(), field.size()};
}

bool Row::IsNull(int column) const { return (*result_)[index_][column].is_null(); }

// libpqxx's own conversions would throw on a damaged value.
int64_t Row::Int64(int column) const { return std::strtoll(View(column).data(), nullptr, 10); }

double Row::Double(int column) const { return std::strtod(View(column).data(), nullptr); }

std::string Row::Bytea(int column) const {
  return absl::HexStringToBytes(absl::StripPrefix(View(column), "\\x"));
}

google::protobuf::Timestamp Row::Time(int column) const {
  absl::Time time;
  if (!absl::ParseTime("%Y-%m-%d %H:%M:%E*S%Ez", Text(column), &time, nullptr)) return {};
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(absl::ToUnixMicros(time));
}

absl::Status Row::Json(int column, google::protobuf::Message& message) const {
  if (IsNull(column)) return absl::OkStatus();
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  const std::unique_ptr<google::protobuf::Message> stored(message.New());
  if (!google::protobuf::util::JsonStringToMessage(Text(column), stored.get(), options).ok()) {
    return absl::DataLossError(absl::StrCat("a stored ", message.GetTypeName(), " is damaged"));
  }
  message.MergeFrom(*stored);
  return absl::OkStatus();
}

absl::Status SqlError(absl::string_view sqlstate, absl::string_view message) {
  // Such as: invalid input syntax for type bigint: "the value".
  if (absl::StartsWith(sqlstate, "22")) {
    message = absl::StripSuffix(message.substr(0, message.find(" \"")), ":");
  }
  for (const ErrorClass& error : kErrorClasses) {
    if (!absl::StartsWith(sqlstate, error.sqlstate_prefix)) continue;
    return WithSqlState(
        {error.code, absl::StrCat(error.summary, " (", sqlstate, ": ", message, ")")}, sqlstate);
  }
  return WithSqlState(absl::InternalError(absl::StrCat("database error ", sqlstate, ": ", message)),
                      sqlstate);
}

absl::Status ConnectionError(absl::string_view sqlstate, absl::string_view message) {
  absl::string_view summary = "the database refused the connection";
  if (sqlstate == kConnectionFailure || absl::StartsWith(sqlstate, "57P")) summary = kUnreachable;
  if (sqlstate == kTooManyConnections) {
    summary =
        "the database allows no more connections; retry later, or raise its CONNECTION LIMIT or "
        "max_connections";
  }
  return WithSqlState(absl::UnavailableError(absl::StrCat(summary, " (", message, ")")), sqlstate);
}

bool HasSqlState(const absl::Status& status, absl::string_view sqlstate) {
  return status.GetPayload(kSqlStatePayload) == sqlstate;
}

}  // namespace maitre::storage
