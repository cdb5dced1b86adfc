#include "engine/ingest/file.h"

#include <string_view>

#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/intake.h"
#include "engine/ingest/json_lines.h"
#include "engine/ingest/row_reader.h"
#include "engine/ingest/zstd_source.h"

namespace maitre {
namespace {

using namespace std::string_view_literals;

enum class Handling { kDecompressZstd, kPassOver, kRefuse };

// A format that is known by the bytes at one place near its start.
struct Signature {
  absl::string_view format;
  size_t offset;
  std::string_view bytes;
  Handling handling;
};

constexpr size_t kSignatureReach = 512;
constexpr Signature kSignatures[] = {
    {"zstd", 0, "\x28\xB5\x2F\xFD"sv, Handling::kDecompressZstd},
    {"zstd", 1, "\x2A\x4D\x18"sv, Handling::kDecompressZstd},  // A skippable frame, as from pzstd.
    {"PDF", 0, "%PDF-"sv, Handling::kPassOver},
    {"macOS metadata", 0, "\x00\x05\x16\x07"sv, Handling::kPassOver},
    {"macOS metadata", 3,
     "\x01"
     "Bud1"sv,
     Handling::kPassOver},
    {"gzip", 0, "\x1F\x8B"sv, Handling::kRefuse},
    {"xz", 0, "\xFD\x37zXZ"sv, Handling::kRefuse},
    {"bzip2", 0, "BZh"sv, Handling::kRefuse},
    {"zip", 0, "PK\x03\x04"sv, Handling::kRefuse},
    {"tar", 257, "ustar\0"sv, Handling::kRefuse},
    {"tar", 257, "ustar  \0"sv, Handling::kRefuse},
};

// Often a sign of an export that failed, so the summary mentions it.
constexpr Signature kEmpty{"empty", 0, "", Handling::kPassOver};

const Signature* FindSignature(absl::string_view head) {
  if (head.empty()) return &kEmpty;
  for (const Signature& signature : kSignatures) {
    if (absl::StartsWith(absl::ClippedSubstr(head, signature.offset),
                         {signature.bytes.data(), signature.bytes.size()})) {
      return &signature;
    }
  }
  return nullptr;
}

struct FileReader {
  // Unwraps containers until it reaches records. `depth` counts those around `bytes`.
  absl::Status Read(ByteSource& bytes, int depth) const {
    PeekingSource source(bytes);
    ASSIGN_OR_RETURN(const absl::string_view head, source.Peek(kSignatureReach));
    const Signature* signature = FindSignature(head);
    if (signature == nullptr) return ReadRecords(source);

    switch (signature->handling) {
      case Handling::kDecompressZstd: {
        if (depth == kMaxContainerDepth) {
          return BadInput("compressed more than ", kMaxContainerDepth, " times; unpack it first");
        }
        ZstdSource contents(source);
        return Read(contents, depth + 1);
      }
      case Handling::kPassOver:
        PassOver(signature->format, 0);
        return absl::OkStatus();
      case Handling::kRefuse:
        break;
    }
    return BadInput(signature->format,
                    " files are not read; unpack it, and import the JSON Lines inside");
  }

  absl::Status ReadRecords(ByteSource& text) const {
    Intake intake(sink, summary);
    RowReader rows(options.date_order(), intake);
    RETURN_IF_ERROR(ReadJsonLines(text, rows));
    for (const auto& [kind, count] : rows.passed_over()) PassOver(kind, count);
    return rows.Finish();
  }

  void PassOver(absl::string_view kind, int64_t record_count) const {
    v1::ImportSummary::PassedOver& entry = *summary.add_passed_over();
    entry.set_file(name);
    entry.set_kind(std::string(kind));
    entry.set_record_count(record_count);
  }

  const std::string& name;
  const v1::ImportDatasetRequest::Start& options;
  RecordSink& sink;
  v1::ImportSummary& summary;
};

}  // namespace

absl::Status ReadFile(const std::string& name, ByteSource& bytes,
                      const v1::ImportDatasetRequest::Start& options, RecordSink& sink,
                      v1::ImportSummary& summary) {
  return FoundAt(name, FileReader{name, options, sink, summary}.Read(bytes, 0));
}

}  // namespace maitre
