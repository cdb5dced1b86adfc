#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/import_report.h"
#include "engine/ingest/intake.h"
#include "engine/ingest/layouts/layouts.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// Reads the files of one import, through any containers, down to their records. A format is known
// by its first bytes. Errors name the file, as in "yelp.zip: yelp.tar: review.json: line 7".
class FileReader {
 public:
  // The references must outlive the reader. `most_bytes` limits the total size of all files, both
  // before and after unpacking.
  FileReader(const v1::ImportDatasetRequest::Start& options, Layouts& layouts, Intake& intake,
             ImportReport& report, int64_t most_bytes = INT64_MAX)
      : options_(options),
        layouts_(layouts),
        intake_(intake),
        report_(report),
        most_bytes_(most_bytes) {}

  absl::Status Read(const std::string& name, ByteSource& bytes);

 private:
  // `path` is the name for messages, as in "yelp.zip: review.json". `depth` is the number of
  // containers around these bytes.
  absl::Status Unwrap(const std::string& path, ByteSource& bytes, int depth);
  absl::Status ReadMembers(const std::string& path, ByteSource& archive, int depth);
  absl::Status ReadSheets(const std::string& path, ByteSource& workbook, int depth);
  absl::Status ReadEncoded(const std::string& path, ByteSource& bytes);
  absl::Status ReadText(const std::string& path, ByteSource& utf8);

  const v1::ImportDatasetRequest::Start& options_;
  Layouts& layouts_;
  Intake& intake_;
  ImportReport& report_;
  int64_t most_bytes_;
  std::array<int64_t, kMaxContainerDepth + 1> bytes_at_depth_ = {};
  int archived_files_ = 0;
};

}  // namespace maitre
