// The parameters of a statement, the rows of its result, and its errors.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/timestamp.pb.h"

namespace pqxx {
class result;
}

namespace maitre::storage {

// The value of a $1, $2... It travels apart from the statement, so it is never read as SQL.
class Parameter {
 public:
  explicit Parameter(absl::string_view text) : text_(text) {}
  explicit Parameter(std::integral auto number) : text_(absl::StrCat(number)) {}
  explicit Parameter(double number);
  // A text[].
  explicit Parameter(const std::vector<std::string>& texts);
  // A jsonb, in protobuf's JSON form.
  explicit Parameter(const google::protobuf::Message& message);
  // NULL if absent.
  template <typename T>
  explicit Parameter(const std::optional<T>& value) {
    if (value) text_ = Parameter(*value).text_;
  }

  const std::optional<std::string>& text() const { return text_; }

 private:
  std::optional<std::string> text_;
};

// One row of a result, read by column number. NULL reads as empty, zero or false.
class Row {
 public:
  // The rows share the result, and copy none of it.
  static std::vector<Row> AllOf(const pqxx::result& result);

  // The size of all its columns as text.
  size_t bytes() const;

  bool IsNull(int column) const;
  std::string Text(int column) const { return std::string(View(column)); }
  bool Bool(int column) const { return View(column) == "t"; }
  int32_t Int32(int column) const { return static_cast<int32_t>(Int64(column)); }
  int64_t Int64(int column) const;
  double Double(int column) const;
  std::string Bytea(int column) const;
  google::protobuf::Timestamp Time(int column) const;
  // Merges a jsonb into `message`. Fields that this build does not know are skipped.
  absl::Status Json(int column, google::protobuf::Message& message) const;

 private:
  Row(std::shared_ptr<const pqxx::result> result, int index)
      : result_(std::move(result)), index_(index) {}

  absl::string_view View(int column) const;

  std::shared_ptr<const pqxx::result> result_;
  int index_;
};

using Rows = std::vector<Row>;

// The SQLSTATE of a connection that could not be made, or was lost.
inline constexpr absl::string_view kConnectionFailure = "08006";
// The SQLSTATE of a connection that is refused because a connection limit has been reached.
inline constexpr absl::string_view kTooManyConnections = "53300";
// The SQLSTATE of a write to a read-only host.
inline constexpr absl::string_view kReadOnly = "25006";

// The error for a statement that failed with this five-character SQLSTATE and one-line message. It
// includes both, but leaves out any value that the message quotes.
absl::Status SqlError(absl::string_view sqlstate, absl::string_view message);

// The error for a connection that could not be made, which is always UNAVAILABLE.
absl::Status ConnectionError(absl::string_view sqlstate, absl::string_view message);

// Whether one of those two functions made the status for this SQLSTATE.
bool HasSqlState(const absl::Status& status, absl::string_view sqlstate);

}  // namespace maitre::storage
