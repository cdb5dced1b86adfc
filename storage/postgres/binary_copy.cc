#include "storage/postgres/binary_copy.h"

#include <libpq-fe.h>
#include <sys/socket.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstring>

#include "absl/strings/strip.h"
#include "base/status.h"

namespace maitre::storage {
namespace {

// A signature, then no flags and no extension.
constexpr absl::string_view kHeader("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19);
constexpr absl::string_view kTrailer = "\377\377";
constexpr int32_t kNull = -1;
constexpr int32_t kTextOid = 25;

// A timestamptz counts microseconds from the start of 2000.
constexpr int64_t kStartOf2000 = 946'684'800;
constexpr int64_t kMicrosPerSecond = 1'000'000;

// Numbers travel with their most significant byte first.
template <typename Number>
void Put(std::string& out, Number number) {
  boost::endian::native_to_big_inplace(number);
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <typename Number>
Number Take(absl::string_view& in) {
  Number number{};
  if (in.size() < sizeof number) return number;
  std::memcpy(&number, in.data(), sizeof number);
  in.remove_prefix(sizeof number);
  boost::endian::big_to_native_inplace(number);
  return number;
}

template <typename Number>
void PutColumn(std::string& out, std::optional<Number> number) {
  Put<int32_t>(out, number ? sizeof(Number) : kNull);
  if (number) Put(out, *number);
}

template <typename Number>
std::optional<Number> TakeColumn(absl::string_view& in) {
  if (Take<int32_t>(in) == kNull) return std::nullopt;
  return Take<Number>(in);
}

absl::Status Start(pg_conn* connection, const std::string& sql) {
  return RawStatus(connection, RawResult(PQexec(connection, sql.c_str())).get());
}

// PostgreSQL reads in bursts, so a small socket buffer makes each side wait for the other. Only
// Unix sockets need this, because TCP sizes its own buffers.
void WidenLocalSocket(pg_conn* connection) {
  constexpr int kBytes = 2 << 20;
  int domain = 0;
  socklen_t size = sizeof domain;
  getsockopt(PQsocket(connection), SOL_SOCKET, SO_DOMAIN, &domain, &size);
  if (domain == AF_UNIX)
    setsockopt(PQsocket(connection), SOL_SOCKET, SO_SNDBUF, &kBytes, sizeof kBytes);
}

// Returns the status with which a COPY ended, and readies the connection for its next statement.
absl::Status Outcome(pg_conn* connection) {
  const absl::Status status = RawStatus(connection, RawResult(PQgetResult(connection)).get());
  if (PQstatus(connection) == CONNECTION_OK) PQclear(PQgetResult(connection));
  return status;
}

}  // namespace

void CopyWriter::BeginRow(int16_t columns) { Put(bytes_, columns); }

void CopyWriter::Text(absl::string_view text) {
  Put(bytes_, static_cast<int32_t>(text.size()));
  bytes_.append(text.data(), text.size());
}

void CopyWriter::TextArray(absl::Span<const absl::string_view> texts) {
  CopyWriter array;
  // The number of dimensions, whether any element is NULL, and their type. PostgreSQL gives an
  // empty array no dimension, and this does the same, so that a row comes back as the same bytes.
  for (const int32_t word : {texts.empty() ? 0 : 1, 0, kTextOid}) Put(array.bytes_, word);
  if (!texts.empty()) {
    Put(array.bytes_, static_cast<int32_t>(texts.size()));
    Put<int32_t>(array.bytes_, 1);  // The first one's index.
  }
  for (const absl::string_view text : texts) array.Text(text);
  Text(array.bytes());
}

void CopyWriter::Bool(std::optional<bool> value) { PutColumn(bytes_, value); }
void CopyWriter::Int64(std::optional<int64_t> value) { PutColumn(bytes_, value); }
void CopyWriter::Float(std::optional<float> value) { PutColumn(bytes_, value); }
void CopyWriter::Double(std::optional<double> value) { PutColumn(bytes_, value); }

void CopyWriter::Time(std::optional<int64_t> unix_seconds) {
  if (!unix_seconds) return Put(bytes_, kNull);
  Int64((*unix_seconds - kStartOf2000) * kMicrosPerSecond);
}

absl::string_view CopyReader::Text() {
  const int32_t size = std::max(Take<int32_t>(rest_), 0);
  const absl::string_view text = rest_.substr(0, size);
  rest_.remove_prefix(text.size());
  return text;
}

std::vector<absl::string_view> CopyReader::TextArray() {
  constexpr size_t kArrayHeaderBytes = 5 * sizeof(int32_t);  // An empty array has less.
  CopyReader array(absl::ClippedSubstr(Text(), kArrayHeaderBytes));
  std::vector<absl::string_view> texts;
  while (!array.rest_.empty()) texts.push_back(array.Text());
  return texts;
}

std::optional<bool> CopyReader::Bool() { return TakeColumn<bool>(rest_); }
int64_t CopyReader::Int64() { return TakeColumn<int64_t>(rest_).value_or(0); }
std::optional<float> CopyReader::Float() { return TakeColumn<float>(rest_); }
std::optional<double> CopyReader::Double() { return TakeColumn<double>(rest_); }

std::optional<int64_t> CopyReader::Time() {
  const std::optional<int64_t> micros = TakeColumn<int64_t>(rest_);
  if (!micros) return std::nullopt;
  return *micros / kMicrosPerSecond + kStartOf2000;
}

absl::StatusOr<CopyIn> CopyIn::Begin(Transaction& transaction, absl::string_view target, Age age) {
  RETURN_IF_ERROR(
      Start(transaction.raw(), absl::StrCat("COPY ", target, " FROM STDIN (FORMAT binary",
                                            age == kNewTable ? ", FREEZE)" : ")")));
  if (age == kNewTable) WidenLocalSocket(transaction.raw());
  CopyIn copy(transaction.raw());
  RETURN_IF_ERROR(copy.Send(kHeader));
  return copy;
}

absl::Status CopyIn::Send(absl::string_view rows) {
  if (PQputCopyData(connection_.get(), rows.data(), static_cast<int>(rows.size())) == 1) {
    return absl::OkStatus();
  }
  return RawStatus(connection_.get(), nullptr);
}

absl::Status CopyIn::Finish() && {
  RETURN_IF_ERROR(Send(kTrailer));
  pg_conn* connection = connection_.release();
  if (PQputCopyEnd(connection, nullptr) != 1) return RawStatus(connection, nullptr);
  return Outcome(connection);
}

void CopyIn::Abandon::operator()(pg_conn* connection) const {
  if (PQputCopyEnd(connection, "abandoned") == 1) Outcome(connection).IgnoreError();
}

absl::StatusOr<std::string> PassToCopy(Transaction& transaction,
                                       const std::vector<std::string>& texts) {
  RETURN_IF_ERROR(transaction.Run("SELECT 1 FROM set_config('maitre.texts', $1, true)", texts));
  return "current_setting('maitre.texts')::text[]";
}

absl::Status CopyOut(Transaction& transaction, absl::string_view query,
                     absl::FunctionRef<void(CopyReader& row)> take) {
  pg_conn* connection = transaction.raw();
  RETURN_IF_ERROR(Start(connection, absl::StrCat("COPY (", query, ") TO STDOUT (FORMAT binary)")));
  // Each message is one row, or the trailer. The first also has the header.
  char* message = nullptr;
  int size = 0;
  while ((size = PQgetCopyData(connection, &message, /*async=*/0)) > 0) {
    const std::unique_ptr<char, void (*)(void*)> owner(message, PQfreemem);
    const absl::string_view row = absl::StripPrefix(absl::string_view(message, size), kHeader);
    if (row == kTrailer) continue;
    CopyReader reader(row.substr(sizeof(int16_t)));
    take(reader);
  }
  return size == -1 ? Outcome(connection) : RawStatus(connection, nullptr);
}

}  // namespace maitre::storage
