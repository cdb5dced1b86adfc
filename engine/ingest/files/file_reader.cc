#include "engine/ingest/files/file_reader.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/archive.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/files/decompress.h"
#include "engine/ingest/files/workbook_reader.h"
#include "engine/ingest/formats/csv_parser.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/formats/table.h"
#include "engine/ingest/formats/text_records.h"
#include "engine/ingest/rows/record_reader.h"

namespace maitre {
namespace {

using namespace std::string_view_literals;

enum class Handling { kDecompress, kUnpack, kReadSheets, kPassOver, kRefuse };
using enum Handling;

// A format that is known by the bytes at one place near its start.
struct Signature {
  absl::string_view format;
  size_t offset;
  std::string_view bytes;
  Handling handling;
  std::unique_ptr<ByteSource> (*decompress)(ByteSource&) = nullptr;
  absl::string_view way_on = "unpack it, or save its records as CSV or JSON";  // If it is refused.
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
    {"Parquet", 0, "PAR1"sv, kRefuse, nullptr,
     "import the file itself with the Python package, as in "
     "python3 -c 'import maitre; print(maitre.connect().import_files(\"DATASET\", \"FILE\"))'"},
    // Office wraps a workbook that has a password in the container of its old formats.
    {".xls and password-protected Office", 0, "\xD0\xCF\x11\xE0"sv, kRefuse, nullptr,
     "save it as .xlsx with no password, or as CSV"},
};

// These files are recognised by their names, because they have no fixed first bytes.
constexpr Signature kNotes{"notes", 0, "", kPassOver};
constexpr Signature kAppleDouble{"macOS metadata", 0, "", kPassOver};
constexpr Signature kWindowsMetadata{"Windows metadata", 0, "", kPassOver};
constexpr Signature kLockFile{"lock file", 0, "", kPassOver};

// These are zips, and are recognised by the name of the first file in them.
constexpr Signature kWorkbook{"XLSX", 0, "", kReadSheets};
constexpr Signature kOpenDocument{"OpenDocument (.ods)",    0, "", kRefuse, nullptr,
                                  "save it as .xlsx or CSV"};

const Signature* FindKindOfZip(absl::string_view head, const Signature& zip) {
  constexpr size_t kNameSizeAt = 26;  // Its low byte, which is enough for the names sought.
  constexpr size_t kNameAt = 30;
  if (head.size() < kNameAt) return &zip;
  const absl::string_view first = head.substr(kNameAt, static_cast<uint8_t>(head[kNameSizeAt]));
  return IsOfficePart(first) ? &kWorkbook : first == "mimetype" ? &kOpenDocument : &zip;
}

const Signature* FindSignature(absl::string_view path, absl::string_view head) {
  const std::string name = absl::AsciiStrToLower(
      absl::StripLeadingAsciiWhitespace(path.substr(path.find_last_of("/\\:") + 1)));
  if (name.starts_with("._")) return &kAppleDouble;
  if (name == "desktop.ini" || name == "thumbs.db") return &kWindowsMetadata;
  if (name.starts_with("~$") || name.starts_with(".~lock.")) return &kLockFile;
  for (const Signature& signature : kSignatures) {
    if (absl::StartsWith(absl::ClippedSubstr(head, signature.offset),
                         {signature.bytes.data(), signature.bytes.size()})) {
      return signature.format == "zip" ? FindKindOfZip(head, signature) : &signature;
    }
  }
  const std::string stem = name.substr(0, name.rfind('.'));
  const bool notes = stem == "readme" || stem == "license" || stem == "licence";
  return notes ? &kNotes : nullptr;
}

absl::Status PackedTooDeep() {
  return BadInput("it is packed more than ", kMaxContainerDepth, " times; unpack it first");
}

// A name from within a file, in a form that a message can hold.
std::string ShownName(absl::string_view name) {
  name = name.substr(0, kMaxFileNameBytes);
  return IsUtf8(name) ? std::string(name) : Escaped(name);
}

// The first row of a sheet, for a message.
std::string FirstCells(absl::string_view head) {
  head = absl::StripLeadingAsciiWhitespace(head);
  return Quoted(absl::StrReplaceAll(head.substr(0, head.find('\n')), {{"\"", ""}}));
}

// Whether a sheet that begins with `head` has a table of records. A sheet of notes has no header,
// or else it explains the other sheets' columns, and so has their names one above another.
bool HoldsRecords(absl::string_view head, const Layouts& layouts) {
  const std::optional<TableDialect> table = FindTable(head, layouts);
  if (!table) return false;
  if (table->field_count > 1) return true;
  const std::vector<absl::string_view> lines = absl::StrSplit(head, '\n');
  CsvParser parser(',', /*padded=*/false);
  const auto names_one_field = [&](absl::string_view line) {
    parser.Reset();
    const auto is_field = [](const std::string& cell) { return FieldNamed(cell).has_value(); };
    return !line.empty() && parser.Take(line).ok() &&
           std::ranges::count_if(parser.cells(), is_field) == 1;
  };
  return std::ranges::count_if(lines, names_one_field) < 3;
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

  bool is_sheet() const override { return source_.is_sheet(); }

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
  if (depth > kMaxContainerDepth) return PackedTooDeep();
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
    case kReadSheets:
      RETURN_IF_ERROR(ReadSheets(path, source, depth));
      break;
    case kPassOver:
      report_.PassOver(path, signature->format);
      break;
    case kRefuse:
      return BadInput(signature->format, " files are not read; ", signature->way_on);
  }
  return limited.ReadToEnd();
}

absl::Status FileReader::ReadMembers(const std::string& path, ByteSource& archive, int depth) {
  return ReadArchive(archive, [&](absl::string_view raw_name, ByteSource& bytes) {
    if (++archived_files_ > kMaxArchivedFiles) {
      return BadInput("an import takes at most ", kMaxArchivedFiles, " files from archives");
    }
    if (raw_name == "[Content_Types].xml" || raw_name == "mimetype" ||
        absl::EndsWith(raw_name, ".iwa")) {
      return BadInput("it holds the parts of a document, such as one from Apple's Numbers; save ",
                      "its records as .xlsx or CSV");
    }
    const std::string name =
        raw_name.empty() ? absl::StrCat("file ", archived_files_) : ShownName(raw_name);
    return FoundAt(name, Unwrap(absl::StrCat(path, ": ", name), bytes, depth + 1));
  });
}

absl::Status FileReader::ReadSheets(const std::string& path, ByteSource& workbook, int depth) {
  constexpr size_t kMostListed = 10;
  if (depth == kMaxContainerDepth) return PackedTooDeep();
  bool found_records = false;
  std::vector<std::string> passed_over;
  const auto read = [&](absl::string_view raw_name, std::vector<std::string> kinds,
                        ByteSource& csv) -> absl::Status {
    SizeLimited limited(csv, bytes_at_depth_[depth + 1], bytes_at_depth_[0], most_bytes_);
    PeekingSource text(limited);
    const std::string name = ShownName(raw_name);
    const std::string sheet = absl::StrCat(path, ": ", name);
    const absl::StatusOr<absl::string_view> head = text.Peek(kMaxHeadBytes);
    RETURN_IF_ERROR(FoundAt(name, head.status()));
    const bool has_records = HoldsRecords(head->substr(0, kMaxHeadBytes), layouts_);
    if (!has_records && !head->empty()) kinds.emplace_back("sheet with no business_id column");
    for (const std::string& kind : kinds) report_.PassOver(sheet, kind);
    if (!kinds.empty() && passed_over.size() < kMostListed) {
      const std::string start = head->empty() ? "" : ", which begins " + FirstCells(*head);
      passed_over.push_back(absl::StrCat(name, ": ", kinds.back(), start));
    }
    found_records |= has_records;
    return has_records ? FoundAt(name, ReadText(sheet, text)) : absl::OkStatus();
  };
  RETURN_IF_ERROR(ReadWorkbook(workbook, most_bytes_, read));
  if (found_records) return absl::OkStatus();
  return BadInput("no visible sheet has a table with a business_id column (",
                  absl::StrJoin(passed_over, "; "), "); if that column has another name, give it ",
                  "as --column business_id=NAME");
}

absl::Status FileReader::ReadEncoded(const std::string& path, ByteSource& bytes) {
  if (options_.encoding().empty()) return ReadText(path, bytes);
  ASSIGN_OR_RETURN(const auto decoded, DecodeText(bytes, options_.encoding()));
  return ReadText(path, *decoded);
}

absl::Status FileReader::ReadText(const std::string& path, ByteSource& utf8) {
  RecordReader records(path, options_, layouts_, intake_, report_);
  RETURN_IF_ERROR(ReadTextRecords(utf8, records));
  return records.Finish();
}

}  // namespace maitre
