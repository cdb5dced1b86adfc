#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/xlsx/xml.h"

namespace maitre::xlsx {

// A link from one part of a package to another.
struct Relationship {
  std::string id;
  std::string type;  // The last word of its URL, such as "worksheet".
  std::string part;
};

// The XML files in a workbook's zip, which the format calls parts. They are all held in memory,
// because they come in any order, and a sheet needs the strings and styles that may follow it.
class Package {
 public:
  // `most_bytes` limits the size of the zip, and that of all its files together.
  static absl::StatusOr<Package> Unzip(ByteSource& zip, int64_t most_bytes);

  // Reads a part as ReadXml does. A missing part is INVALID_ARGUMENT.
  absl::Status Read(const std::string& part, VisitElement visit) const;

  // Frees the memory of a part that has been read.
  void Drop(const std::string& part) { parts_.erase(part); }

  // The links that start at a part. The part "" stands for the package itself.
  absl::StatusOr<std::vector<Relationship>> RelationshipsOf(const std::string& part) const;

 private:
  std::map<std::string, std::string> parts_;
};

}  // namespace maitre::xlsx
