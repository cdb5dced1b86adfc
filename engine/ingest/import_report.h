#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/records/record_sink.h"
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

  void LeaveUnread(absl::string_view file, absl::Span<const std::string> columns);
  void NameLayout(absl::string_view name);
  void Warn(std::string sentence);

  // Takes the outcome of one record. Bad input is noted if bad rows are to be skipped, and is
  // otherwise returned with its place in the file. Other errors are always returned.
  absl::Status RecordOutcome(absl::string_view file, absl::string_view place,
                             const absl::Status& outcome);

  // The same for an optional field, which the record can do without. An error lacks its place.
  absl::Status FieldOutcome(absl::string_view file, absl::string_view place,
                            const absl::Status& outcome);
  void ListBadField(absl::string_view file, absl::string_view place, const absl::Status& outcome);
  bool has_bad_fields() const { return skip_bad_rows_ && summary_.bad_field_count() > 0; }
  bool skips_bad_rows() const { return skip_bad_rows_; }

  void CountDuplicate() { summary_.set_duplicate_count(summary_.duplicate_count() + 1); }
  void SuspectHours(absl::string_view business_id);
  void SetRulesAside(int count);
  // Takes each business once, as it will be stored.
  void Describe(const v1::Business& business, FieldSet given);

 private:
  bool skip_bad_rows_;
  v1::ImportSummary& summary_;
  absl::flat_hash_set<std::string> attributes_;
  absl::flat_hash_set<std::string> shown_categories_;
};

}  // namespace maitre
