#include "storage/admin/restore_script.h"

#include <libpq-fe.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace maitre::storage {
namespace {

class LineReader {
 public:
  explicit LineReader(std::FILE* file) : file_(file) {}
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader() { std::free(buffer_); }

  // The next line with its line break, which is valid until the next call.
  std::optional<absl::string_view> Next() {
    const ssize_t size = getline(&buffer_, &capacity_, file_);
    if (size < 0) return std::nullopt;
    return absl::string_view(buffer_, size);
  }

 private:
  std::FILE* file_;
  char* buffer_ = nullptr;
  size_t capacity_ = 0;
};

// Runs statements that end in a COPY, whose rows are the next lines.
absl::Status Copy(pg_conn* connection, const std::string& statements, LineReader& lines) {
  RETURN_IF_ERROR(RawStatus(connection, RawResult(PQexec(connection, statements.c_str())).get()));
  for (auto row = lines.Next(); row && *row != "\\.\n"; row = lines.Next()) {
    if (PQputCopyData(connection, row->data(), static_cast<int>(row->size())) != 1) {
      return RawStatus(connection, nullptr);
    }
  }
  if (PQputCopyEnd(connection, nullptr) != 1) return RawStatus(connection, nullptr);
  RETURN_IF_ERROR(RawStatus(connection, RawResult(PQgetResult(connection)).get()));
  PQclear(PQgetResult(connection));
  return absl::OkStatus();
}

// Whether a line is meant for psql, or turns off a timeout that this PostgreSQL does not have.
bool IsLeftOut(absl::string_view line, const Rows& known_settings) {
  if (absl::StartsWith(line, "\\restrict ") || absl::StartsWith(line, "\\unrestrict ")) return true;
  if (!absl::ConsumePrefix(&line, "SET ") || !absl::EndsWith(line, "_timeout = 0;\n")) return false;
  const absl::string_view name = line.substr(0, line.find(' '));
  return std::ranges::none_of(known_settings, [&](const Row& row) { return row.Text(0) == name; });
}

}  // namespace

absl::Status RunRestoreScript(Transaction& transaction, std::FILE* script) {
  ASSIGN_OR_RETURN(const Rows known_settings, transaction.Query("SELECT name FROM pg_settings"));
  LineReader lines(script);
  std::string statements;
  while (const std::optional<absl::string_view> line = lines.Next()) {
    if (IsLeftOut(*line, known_settings)) continue;
    absl::StrAppend(&statements, *line);
    if (absl::StartsWith(*line, "COPY ") && absl::EndsWith(*line, " FROM stdin;\n")) {
      RETURN_IF_ERROR(Copy(transaction.raw(), statements, lines));
      statements.clear();
    } else if (absl::StartsWith(*line, "SET client_encoding ")) {
      // PostgreSQL decodes a whole batch of statements before it runs the first.
      RETURN_IF_ERROR(transaction.Run(statements));
      statements.clear();
    }
  }
  if (std::ferror(script) != 0) return absl::ErrnoToStatus(errno, "cannot read from pg_restore");
  return transaction.Run(statements + "RESET client_encoding");
}

}  // namespace maitre::storage
