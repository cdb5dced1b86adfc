#include "engine/ingest/upload.h"

#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/byte_source.h"
#include "engine/ingest/file.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/intake.h"
#include "engine/records/sha256.h"

namespace maitre {
namespace {

using Request = v1::ImportDatasetRequest;

// A stream's current message.
class Cursor {
 public:
  explicit Cursor(const NextImportRequest& next) : next_(next) {}

  // To a reader a dead client looks just like a finished one, so running out is an error.
  absl::Status Advance() {
    if (next_(request_)) return absl::OkStatus();
    return absl::AbortedError("the import ended without `finish`, so nothing was stored");
  }

  Request& request() { return request_; }

 private:
  const NextImportRequest& next_;
  Request request_;
};

// The chunks that follow a `file` message. At their end the cursor is on the message after them.
class UploadedFile : public ByteSource {
 public:
  explicit UploadedFile(Cursor& cursor) : cursor_(cursor) {}

  absl::StatusOr<absl::string_view> Read() override {
    while (!ended_) {
      RETURN_IF_ERROR(cursor_.Advance());
      ended_ = !cursor_.request().has_chunk();
      if (const std::string& chunk = cursor_.request().chunk(); !chunk.empty()) {
        sha_.Add(chunk);
        size_ += std::ssize(chunk);
        return chunk;
      }
    }
    return absl::string_view();
  }

  // Reads what is left, and describes the whole.
  absl::Status Finish(v1::FileDigest& digest) {
    while (!ended_) RETURN_IF_ERROR(Read().status());
    digest.set_size_bytes(size_);
    digest.set_sha256(Sha256::Hex(sha_.Finish()));
    return absl::OkStatus();
  }

 private:
  Cursor& cursor_;
  Sha256 sha_;
  int64_t size_ = 0;
  bool ended_ = false;
};

absl::Status ReadUploadedFile(const Request::Start& start, Cursor& cursor, RecordSink& sink,
                              v1::ImportSummary& summary) {
  const std::string name = cursor.request().file();
  if (name.empty() || name.size() > kMaxFileNameBytes || absl::StrContains(name, '\0')) {
    return BadInput("a file needs a name of 1 to ", kMaxFileNameBytes, " bytes, with no NUL");
  }
  if (summary.files_size() == kMaxFiles) {
    return BadInput("an import takes at most ", kMaxFiles, " files; split it into several");
  }
  UploadedFile file(cursor);
  RETURN_IF_ERROR(ReadFile(name, file, start, sink, summary));
  v1::FileDigest& digest = *summary.add_files();
  digest.set_name(name);
  return file.Finish(digest);
}

// `count` numbers the records of this kind across all messages, for errors.
template <typename Record>
absl::Status AddRecords(absl::string_view kind, google::protobuf::RepeatedPtrField<Record>& records,
                        int64_t& count, Intake& intake) {
  for (Record& record : records) {
    ++count;
    if (const absl::Status status = intake.Add(std::move(record)); !status.ok()) {
      return FoundAt(absl::StrCat("records: ", kind, " ", count), status);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckDigests(const Request::Finish& sent, const v1::ImportSummary& arrived) {
  if (sent.files_size() != arrived.files_size()) {
    return BadInput("`finish` lists ", sent.files_size(), " files, but ", arrived.files_size(),
                    " arrived; list each file with its size and SHA-256, in the order sent");
  }
  for (int i = 0; i < sent.files_size(); ++i) {
    const v1::FileDigest& claim = sent.files(i);
    const v1::FileDigest& file = arrived.files(i);
    if (claim.size_bytes() != file.size_bytes() ||
        !absl::EqualsIgnoreCase(claim.sha256(), file.sha256())) {
      return absl::DataLossError(absl::StrCat(
          file.name(), ": ", file.size_bytes(), " bytes arrived with SHA-256 ", file.sha256(),
          ", which is not what `finish` lists; nothing was stored, so send the file again"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ImportSummary> ReadUpload(const Request::Start& start,
                                             const NextImportRequest& next, RecordSink& sink) {
  v1::ImportSummary summary;
  Intake typed(sink, summary);
  int64_t businesses = 0;
  int64_t reviews = 0;

  Cursor cursor(next);
  RETURN_IF_ERROR(cursor.Advance());
  while (!cursor.request().has_finish()) {
    if (cursor.request().has_file()) {
      RETURN_IF_ERROR(ReadUploadedFile(start, cursor, sink, summary));
    } else if (cursor.request().has_records()) {
      Request::Records& records = *cursor.request().mutable_records();
      RETURN_IF_ERROR(AddRecords("business", *records.mutable_businesses(), businesses, typed));
      RETURN_IF_ERROR(AddRecords("review", *records.mutable_reviews(), reviews, typed));
      RETURN_IF_ERROR(cursor.Advance());
    } else {
      return BadInput("expected `file`, `records` or `finish`; `start` comes only once, and ",
                      "`chunk` only after `file` or another `chunk`");
    }
  }
  RETURN_IF_ERROR(CheckDigests(cursor.request().finish(), summary));
  if (cursor.Advance().ok()) return BadInput("`finish` must be the last message of an import");
  return summary;
}

}  // namespace maitre
