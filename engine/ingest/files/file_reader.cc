#include "engine/ingest/files/file_reader.h"

#include <memory>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/archive.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/files/decompress.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/formats/text_records.h"
#include "engine/ingest/rows/row_reader.h"

namespace maitre {
namespace {

using namespace std::string_view_literals;

enum class Handling { kDecompress, kUnpack, kPassOver, kRefuse };
using enum Handling;

// A format that is known by the bytes at one place near its start.
struct Signature {
  absl::string_view format;
  size_t offset;
  std::string_view bytes;
  Handling handling;
  std::unique_ptr<ByteSource> (*decompress)(ByteSource&) = nullptr;
};

constexpr size_t kSignatureReach = 512;
// A tar begins with a file's name, which may look like anything, so it is tried first.
constexpr Signature kSignatures[] = {
    {"tar", 257, "ustar\0"sv, kUnpack},
    {"tar", 257, "ustar  \0"sv, kUnpack},
    {"zip", 0, "PK\x03\x04"sv, kUnpack},
    {"gzip", 0, "\x1F\x8B"sv, kDecompress, Gunzip},
    {"xz", 0, "\xFD\x37zXZ"sv, kDecompress, Unxz},
    {"zstd", 0, "\x28\xB5\x2F\xFD"sv, kDecompress, Unzstd},
    {"zstd", 1, "\x2A\x4D\x18"sv, kDecompress, Unzstd},  // A skippable frame, as from pzstd.
    {"PDF", 0, "%PDF-"sv, kPassOver},
    {"image", 0, "\xFF\xD8\xFF"sv, kPassOver},
    {"image", 0, "\x89PNG"sv, kPassOver},
    {"macOS metadata", 0, "\x00\x05\x16\x07"sv, kPassOver},
    {"macOS metadata", 3, "\001Bud1"sv, kPassOver},
    {"bzip2", 4, "1AY&SY"sv, kRefuse},
    {"7-Zip", 0, "7z\xBC\xAF"sv, kRefuse},
    {"Parquet", 0, "PAR1"sv, kRefuse},
    {"Excel", 0, "\xD0\xCF\x11\xE0"sv, kRefuse},
};

// These files are recognised by their names, because they have no fixed first bytes.
constexpr Signature kNotes{"notes", 0, "", kPassOver};
constexpr Signature kAppleDouble{"macOS metadata", 0, "", kPassOver};
constexpr Signature kWindowsMetadata{"Windows metadata", 0, "", kPassOver};

const Signature* FindSignature(absl::string_view path, absl::string_view head) {
  const std::string name = absl::AsciiStrToLower(
      absl::StripLeadingAsciiWhitespace(path.substr(path.find_last_of("/\\:") + 1)));
  if (name.starts_with("._")) return &kAppleDouble;
  if (name == "desktop.ini" || name == "thumbs.db") return &kWindowsMetadata;
  for (const Signature& signature : kSignatures) {
    if (absl::StartsWith(absl::ClippedSubstr(head, signature.offset),
                         {signature.bytes.data(), signature.bytes.size()})) {
      return &signature;
    }
  }
  const std::string stem = name.substr(0, name.rfind('.'));
  const bool notes = stem == "readme" || stem == "license" || stem == "licence";
  return notes ? &kNotes : nullptr;
}

absl::Status NotRead(absl::string_view format) {
  return BadInput(format, " files are not read; unpack it, or save its records as CSV or JSON");
}

// Counts the bytes that pass through it. It fails if there are more than `most`, or if they have
// expanded too far beyond the uploaded bytes, as in a zip bomb.
class SizeLimited : public ByteSource {
 public:
  SizeLimited(ByteSource& source, int64_t& count, const int64_t& uploaded, int64_t most)
      : source_(source), count_(count), uploaded_(uploaded), most_(most) {}

  absl::StatusOr<absl::string_view> Read() override {
    if (ended_) return absl::string_view();
    ASSIGN_OR_RETURN(const absl::string_view bytes, source_.Read());
    ended_ = bytes.empty();
    count_ += std::ssize(bytes);
    if (count_ > most_) {
      return BadInput("one call takes up to ", most_ >> 20, " MB of records, once unpacked; ",
                      "split them by restaurant, or import them");
    }
    if (count_ <= kFreeExpansionBytes + kMaxExpansion * uploaded_) return bytes;
    return BadInput("it expands to more than the limit of ", kMaxExpansion,
                    " times its size; unpack it first");
  }

  // Reads what is left, so that the checksum at the end of a container is verified.
  absl::Status ReadToEnd() {
    while (!ended_) RETURN_IF_ERROR(Read().status());
    return absl::OkStatus();
  }

 private:
  ByteSource& source_;
  int64_t& count_;
  const int64_t& uploaded_;
  int64_t most_;
  bool ended_ = false;
};

}  // namespace

absl::Status FileReader::Read(const std::string& name, ByteSource& bytes) {
  return FoundAt(name, Unwrap(name, bytes, 0));
}

absl::Status FileReader::Unwrap(const std::string& path, ByteSource& bytes, int depth) {
  if (depth > kMaxContainerDepth) {
    return BadInput("it is packed more than ", kMaxContainerDepth, " times; unpack it first");
  }
  SizeLimited limited(bytes, bytes_at_depth_[depth], bytes_at_depth_[0], most_bytes_);
  PeekingSource source(limited);
  ASSIGN_OR_RETURN(const absl::string_view head, source.Peek(kSignatureReach));
  const Signature* signature = FindSignature(path, head);
  if (signature == nullptr) return ReadEncoded(path, source);

  switch (signature->handling) {
    case kDecompress:
      return Unwrap(path, *signature->decompress(source), depth + 1);
    case kUnpack:
      RETURN_IF_ERROR(ReadMembers(path, source, depth));
      break;
    case kPassOver:
      report_.PassOver(path, signature->format);
      break;
    case kRefuse:
      return NotRead(signature->format);
  }
  return limited.ReadToEnd();
}

absl::Status FileReader::ReadMembers(const std::string& path, ByteSource& archive, int depth) {
  return ReadArchive(archive, [&](absl::string_view raw_name, ByteSource& bytes) {
    if (++archived_files_ > kMaxArchivedFiles) {
      return BadInput("an import takes at most ", kMaxArchivedFiles, " files from archives");
    }
    if (raw_name == "[Content_Types].xml" || absl::StartsWith(raw_name, "xl/") ||
        raw_name == "mimetype") {
      return NotRead("Office");
    }
    raw_name = raw_name.substr(0, kMaxFileNameBytes);
    const std::string name = raw_name.empty()   ? absl::StrCat("file ", archived_files_)
                             : IsUtf8(raw_name) ? std::string(raw_name)
                                                : Escaped(raw_name);
    return FoundAt(name, Unwrap(absl::StrCat(path, ": ", name), bytes, depth + 1));
  });
}

absl::Status FileReader::ReadEncoded(const std::string& path, ByteSource& bytes) {
  if (options_.encoding().empty()) return ReadText(path, bytes);
  ASSIGN_OR_RETURN(const auto decoded, DecodeText(bytes, options_.encoding()));
  return ReadText(path, *decoded);
}

absl::Status FileReader::ReadText(const std::string& path, ByteSource& utf8) {
  RowReader rows(path, options_, intake_, report_);
  RETURN_IF_ERROR(ReadTextRecords(utf8, names_, rows));
  return rows.Finish();
}

}  // namespace maitre
