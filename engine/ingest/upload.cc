#include "engine/ingest/upload.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/files/file_reader.h"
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

  // The stream also ends when the client dies, so an end before `finish` is an error.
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

absl::Status ReadUploadedFile(Cursor& cursor, FileReader& files, v1::ImportSummary& summary) {
  const std::string name = cursor.request().file();
  if (name.empty() || name.size() > kMaxFileNameBytes || absl::StrContains(name, '\0')) {
    return BadInput("a file needs a name of 1 to ", kMaxFileNameBytes, " bytes, with no NUL");
  }
  if (summary.files_size() == kMaxFiles) {
    return BadInput("an import takes at most ", kMaxFiles, " files; split it into several");
  }
  UploadedFile file(cursor);
  RETURN_IF_ERROR(files.Read(name, file));
  v1::FileDigest& digest = *summary.add_files();
  digest.set_name(name);
  return file.Finish(digest);
}

// Takes the records that are sent ready-made, and numbers them across all messages for errors.
class TypedRecords {
 public:
  TypedRecords(Intake& intake, ImportReport& report) : intake_(intake), report_(report) {}

  absl::Status Add(Request::Records& records) {
    for (v1::Business& business : *records.mutable_businesses()) {
      RETURN_IF_ERROR(
          RecordOutcome("business ", ++businesses_, intake_.Add({std::move(business)})));
    }
    for (v1::Review& review : *records.mutable_reviews()) {
      RETURN_IF_ERROR(RecordOutcome("review ", ++reviews_, intake_.Add(std::move(review), keys_)));
    }
    for (v1::Event& event : *records.mutable_events()) {
      RETURN_IF_ERROR(RecordOutcome("event ", ++events_, intake_.Add(std::move(event), keys_)));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status RecordOutcome(absl::string_view kind, int64_t number, const absl::Status& outcome) {
    if (outcome.ok()) return outcome;
    return FoundAt("records",
                   report_.RecordOutcome("records", absl::StrCat(kind, number), outcome));
  }

  Intake& intake_;
  ImportReport& report_;
  StandInKeys keys_;
  int64_t businesses_ = 0;
  int64_t reviews_ = 0;
  int64_t events_ = 0;
};

absl::Status CheckOptions(const Request::Start& start) {
  if (std::max({start.columns_size(), start.categories_size(), start.event_names_size()}) >
      kMaxOptionValues) {
    return BadInput("an import takes at most ", kMaxOptionValues,
                    " columns or categories, and as many names of events");
  }
  const float range = start.scale().highest() - start.scale().lowest();
  if (start.has_scale() && !(range > 0 && std::isfinite(range))) {
    return BadInput("a scale runs from its lowest rating up to its highest, as in 0..10");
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
  RETURN_IF_ERROR(CheckOptions(start));
  Layouts layouts;
  RETURN_IF_ERROR(layouts.Take(start));
  v1::ImportSummary summary;
  summary.set_dry_run(start.dry_run());
  ImportReport report(start.skip_bad_rows(), summary);
  Intake intake(start, sink, report);
  FileReader files(start, layouts, intake, report);
  TypedRecords typed(intake, report);

  Cursor cursor(next);
  RETURN_IF_ERROR(cursor.Advance());
  while (!cursor.request().has_finish()) {
    if (cursor.request().has_file()) {
      RETURN_IF_ERROR(ReadUploadedFile(cursor, files, summary));
    } else if (cursor.request().has_records()) {
      RETURN_IF_ERROR(typed.Add(*cursor.request().mutable_records()));
      RETURN_IF_ERROR(cursor.Advance());
    } else {
      return BadInput("expected `file`, `records` or `finish`; `start` comes only once, and ",
                      "`chunk` only after `file` or another `chunk`");
    }
  }
  RETURN_IF_ERROR(CheckDigests(cursor.request().finish(), summary));
  if (cursor.Advance().ok()) return BadInput("`finish` must be the last message of an import");
  RETURN_IF_ERROR(layouts.CheckAllUsed());
  RETURN_IF_ERROR(intake.Finish());
  return summary;
}

}  // namespace maitre
