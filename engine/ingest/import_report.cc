#include "engine/ingest/import_report.h"

#include <string>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/formats/json_parser.h"

namespace maitre {
namespace {

constexpr int kMostPassedOver = 100;
constexpr int kMostExamples = 20;

}  // namespace

void ImportReport::PassOver(absl::string_view file, absl::string_view kind, int64_t record_count) {
  if (summary_.passed_over_size() == kMostPassedOver) {
    return summary_.set_more_passed_over(summary_.more_passed_over() + 1);
  }
  v1::ImportSummary::PassedOver& entry = *summary_.add_passed_over();
  entry.set_file(std::string(file));
  entry.set_kind(std::string(kind));
  entry.set_record_count(record_count);
}

void ImportReport::LeaveUnread(absl::string_view file,
                               absl::Span<const absl::string_view> columns) {
  constexpr size_t kMostNameBytes = 64;
  if (columns.empty() || summary_.unread_columns_size() == kMostPassedOver) return;
  v1::ImportSummary::UnreadColumns& entry = *summary_.add_unread_columns();
  entry.set_file(std::string(file));
  entry.set_count(static_cast<int32_t>(columns.size()));
  for (absl::string_view name : columns.subspan(0, kMostExamples)) {
    name = name.substr(0, kMostNameBytes);
    entry.add_names(Escaped(name));
  }
}

absl::Status ImportReport::RecordOutcome(absl::string_view file, absl::string_view place,
                                         const absl::Status& outcome) {
  if (!skip_bad_rows_ || !absl::IsInvalidArgument(outcome)) return FoundAt(place, outcome);
  summary_.set_bad_row_count(summary_.bad_row_count() + 1);
  if (summary_.bad_rows_size() < kMostExamples) {
    summary_.add_bad_rows(absl::StrCat(file, ": ", place, ": ", outcome.message()));
  }
  return absl::OkStatus();
}

void ImportReport::SuspectHours(absl::string_view business_id) {
  summary_.set_businesses_with_suspicious_hours(summary_.businesses_with_suspicious_hours() + 1);
  if (summary_.suspicious_business_ids_size() < kMostExamples) {
    summary_.add_suspicious_business_ids(std::string(business_id));
  }
}

}  // namespace maitre
