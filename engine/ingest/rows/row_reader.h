#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/import_report.h"
#include "engine/ingest/intake.h"
#include "engine/ingest/rows/record_kind.h"
#include "engine/ingest/rows/row.h"
#include "engine/ingest/values/dates.h"
#include "engine/ingest/values/event_kinds.h"

namespace maitre {

// Makes businesses, reviews and events of the rows of one file. A row's fields say which it is, or
// that it is one of Yelp's other records, which are counted and passed over. Errors name the line.
class RowReader {
 public:
  // The arguments must outlive the reader.
  RowReader(const std::string& file, const v1::ImportDatasetRequest::Start& options, Intake& intake,
            ImportReport& report)
      : file_(file),
        intake_(intake),
        report_(report),
        dates_(options.date_order()),
        kinds_(options) {}

  absl::Status Add(const Row& row, int64_t line);
  // Takes the outcome of a line, such as why it gave no row. See ImportReport::RecordOutcome.
  absl::Status RecordOutcome(const absl::Status& outcome, int64_t line);
  void LeaveUnread(absl::Span<const absl::string_view> columns) {
    report_.LeaveUnread(file_, columns);
  }
  // Call after the last row.
  absl::Status Finish();

 private:
  // A date such as 9/3/2016 is ambiguous. Its record, and all after it, wait until another date
  // shows whether the day or the month comes first.
  struct Waiting {
    std::string key, business_id, user_id, text, date;
    std::optional<float> stars;
    v1::Event::Kind kind = v1::Event::KIND_UNSPECIFIED;  // Unspecified for a review.
    FieldSet given;
    int64_t line;
  };

  absl::Status AddRecord(const Row& row, RecordKind kind, int64_t line);
  absl::Status AddBusiness(const Row& row, bool joined);
  absl::Status AddReview(const Row& row, int64_t line);
  absl::Status AddEvent(const Row& row, int64_t line);
  // Gives a review or an event its date, and adds it or makes it wait.
  template <typename Record>
  absl::Status AddDated(Record record, absl::string_view date, FieldSet given, int64_t line);
  absl::Status Release(const Waiting& waiting);
  absl::Status AmbiguousDateError() const;

  const std::string& file_;
  Intake& intake_;
  ImportReport& report_;
  DateParser dates_;
  EventKinds kinds_;
  JsonParser json_;
  StandInKeys keys_;
  // A joined table repeats a business in each of its reviews. This has the hash of each such
  // business by its id, so that it is added only once.
  absl::flat_hash_map<std::string, size_t> joined_;
  std::deque<Waiting> waiting_;
  size_t waiting_bytes_ = 0;
  bool empty_ = true;
  std::map<absl::string_view, int64_t> passed_over_;
};

}  // namespace maitre
