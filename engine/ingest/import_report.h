#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// Notes in a summary what reading left out or found odd. It counts everything, and keeps only the
// first examples, so that the summary stays small.
class ImportReport {
 public:
  // `summary` must outlive this.
  ImportReport(bool skip_bad_rows, v1::ImportSummary& summary)
      : skip_bad_rows_(skip_bad_rows), summary_(summary) {}

  // A `record_count` of zero stands for the whole file.
  void PassOver(absl::string_view file, absl::string_view kind, int64_t record_count = 0);

  void LeaveUnread(absl::string_view file, absl::Span<const absl::string_view> columns);

  // Takes the outcome of one record. Bad input is noted if bad rows are to be skipped, and is
  // otherwise returned with its place in the file. Other errors are always returned.
  absl::Status RecordOutcome(absl::string_view file, absl::string_view place,
                             const absl::Status& outcome);

  void CountDuplicate() { summary_.set_duplicate_count(summary_.duplicate_count() + 1); }
  void SuspectHours(absl::string_view business_id);

 private:
  bool skip_bad_rows_;
  v1::ImportSummary& summary_;
};

}  // namespace maitre
