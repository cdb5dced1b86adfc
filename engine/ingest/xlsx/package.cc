#include "engine/ingest/xlsx/package.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/archive.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/xlsx/limits.h"

namespace maitre::xlsx {
namespace {

namespace fs = std::filesystem;

// The name of the part that `path` leads to from `folder`. Letter case does not matter in a part's
// name, and some writers on Windows separate folders with backslashes.
std::string PartAt(const fs::path& folder, absl::string_view path) {
  std::string lower = absl::AsciiStrToLower(path.substr(0, kMaxFileNameBytes));
  std::ranges::replace(lower, '\\', '/');
  return (folder / lower).lexically_normal().relative_path();
}

// XML reads CRLF and a lone CR as LF, but Orcus leaves that to its caller. Excel on Windows writes
// a cell's line break as CRLF.
void NormalizeLineEnds(std::string& xml) {
  size_t kept = xml.find('\r');
  if (kept == std::string::npos) return;
  for (size_t at = kept; at < xml.size(); ++at) {
    if (xml[at] != '\r') {
      xml[kept++] = xml[at];
    } else if (xml[at + 1] != '\n') {
      xml[kept++] = '\n';
    }
  }
  xml.resize(kept);
}

// Adds the bytes that pass through it to a count, and fails once that is more than `most`.
class Counted : public ByteSource {
 public:
  Counted(ByteSource& source, int64_t& count, int64_t most)
      : source_(source), count_(count), most_(most) {}

  absl::StatusOr<absl::string_view> Read() override {
    ASSIGN_OR_RETURN(const absl::string_view bytes, source_.Read());
    count_ += std::ssize(bytes);
    if (count_ <= most_) return bytes;
    return BadInput("the workbook is larger than the limit of ", most_ >> 20,
                    " MB, once unpacked; save its sheets as CSV");
  }

 private:
  ByteSource& source_;
  int64_t& count_;
  int64_t most_;
};

}  // namespace

absl::StatusOr<Package> Package::Unzip(ByteSource& zip, int64_t most_bytes) {
  Package package;
  int64_t packed = 0;
  int64_t unpacked = 0;
  size_t members = 0;
  Counted counted_zip(zip, packed, most_bytes);
  RETURN_IF_ERROR(ReadArchive(counted_zip, [&](absl::string_view name, ByteSource& member) {
    if (++members > kMaxParts) {
      return BadInput("the workbook has more than the limit of ", kMaxParts,
                      " parts; save its sheets as CSV");
    }
    const std::string part = PartAt("", name);
    const bool wanted = part.ends_with(".xml") || part.ends_with(".rels");
    std::string xml;
    for (Counted counted(member, unpacked, most_bytes);;) {
      ASSIGN_OR_RETURN(const absl::string_view bytes, counted.Read());
      if (bytes.empty()) break;
      if (unpacked > kFreeExpansionBytes + kMaxExpansion * packed) {
        return BadInput("the workbook expands to more than the limit of ", kMaxExpansion,
                        " times its size; save its sheets as CSV");
      }
      if (wanted) xml.append(bytes.data(), bytes.size());
    }
    NormalizeLineEnds(xml);
    if (wanted) package.parts_[part] = std::move(xml);
    return absl::OkStatus();
  }));
  return package;
}

absl::Status Package::Read(const std::string& part, VisitElement visit) const {
  const auto found = parts_.find(part);
  if (found == parts_.end()) return Damaged(absl::StrCat("it lacks the part ", Quoted(part)));
  return ReadXml(found->second, visit);
}

absl::StatusOr<std::vector<Relationship>> Package::RelationshipsOf(const std::string& part) const {
  const fs::path folder = fs::path(part).parent_path();
  const std::string list = folder / "_rels" / (fs::path(part).filename() += ".rels");
  std::vector<Relationship> links;
  if (!parts_.contains(list)) return links;
  RETURN_IF_ERROR(Read(list, [&](const Element& link) {
    if (link.name != "Relationship" || link.Attribute("TargetMode") == "External") {
      return absl::OkStatus();
    }
    const absl::string_view type = link.Attribute("Type");
    links.push_back({.id = std::string(link.Attribute("Id")),
                     .type = std::string(type.substr(type.rfind('/') + 1)),
                     .part = PartAt(folder, link.Attribute("Target"))});
    return absl::OkStatus();
  }));
  return links;
}

}  // namespace maitre::xlsx
