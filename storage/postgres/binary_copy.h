// PostgreSQL's binary COPY, which moves rows several times faster than any other way.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Encodes rows. Each call must match its column's type exactly, and nullopt is NULL.
class CopyWriter {
 public:
  void BeginRow(int16_t columns);
  void Text(absl::string_view text);
  void TextArray(absl::Span<const absl::string_view> texts);
  void Bool(std::optional<bool> value);
  void Int64(std::optional<int64_t> value);
  void Float(std::optional<float> value);
  void Double(std::optional<double> value);
  void Time(std::optional<int64_t> unix_seconds);
  // Columns that are encoded already.
  void Append(absl::string_view columns) { bytes_.append(columns.data(), columns.size()); }

  absl::string_view bytes() const { return bytes_; }
  void Clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

// Decodes one row's columns in order, as the types that CopyWriter gives the same names.
class CopyReader {
 public:
  explicit CopyReader(absl::string_view columns) : rest_(columns) {}

  // These two give views of the row's bytes.
  absl::string_view Text();
  std::vector<absl::string_view> TextArray();
  std::optional<bool> Bool();
  int64_t Int64();
  std::optional<float> Float();
  std::optional<double> Double();
  std::optional<int64_t> Time();

  // The columns that have not been read yet.
  absl::string_view rest() const { return rest_; }

 private:
  absl::string_view rest_;
};

// A COPY FROM STDIN under way. Its transaction can do nothing else until Finish, and fails if this
// is destroyed before then.
class CopyIn {
 public:
  // Rows are written frozen if this transaction created the table. Their first reader then does not
  // have to rewrite every page.
  enum Age { kNewTable, kExistingTable };

  // `target` is a table with its columns.
  static absl::StatusOr<CopyIn> Begin(Transaction& transaction, absl::string_view target, Age age);

  // Returns once the bytes are on their way, so PostgreSQL stores them while the caller goes on.
  absl::Status Send(absl::string_view rows);
  absl::Status Finish() &&;

 private:
  struct Abandon {
    void operator()(pg_conn* connection) const;
  };

  explicit CopyIn(pg_conn* connection) : connection_(connection) {}

  std::unique_ptr<pg_conn, Abandon> connection_;
};

// COPY takes no parameters, so this stores the texts in a setting, and returns an SQL expression
// that reads them as a text[]. It is valid until the next call or the end of the transaction.
absl::StatusOr<std::string> PassToCopy(Transaction& transaction,
                                       const std::vector<std::string>& texts);

// Streams the rows of a query that has no parameters. A row is valid only during its call of
// `take`.
absl::Status CopyOut(Transaction& transaction, absl::string_view query,
                     absl::FunctionRef<void(CopyReader& row)> take);

}  // namespace maitre::storage
