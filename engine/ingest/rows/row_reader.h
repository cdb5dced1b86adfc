#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "engine/ingest/import_report.h"
#include "engine/ingest/intake.h"
#include "engine/ingest/rows/rating_watch.h"
#include "engine/ingest/rows/row.h"
#include "engine/ingest/values/dates.h"
#include "engine/ingest/values/event_kinds.h"

namespace maitre {

// Makes businesses, reviews and events of the rows of one file. Errors name the position.
class RowReader {
 public:
  // The arguments must outlive the reader.
  RowReader(const std::string& file, const v1::ImportDatasetRequest::Start& options, Intake& intake,
            ImportReport& report)
      : file_(file),
        intake_(intake),
        report_(report),
        file_number_(intake.NumberFile(file)),
        dates_(options.date_order()),
        kinds_(options) {}

  // `record` is what filled the row. Returns false if the row was bad, and has been skipped. The
  // names of values that turn out to be of no use go to `unread`.
  absl::StatusOr<bool> Add(const Row& row, absl::Span<const Node* const> record,
                           const Position& position, std::vector<std::string>& unread);
  // Counts a record that is of no use, such as a "tip".
  void PassOver(const std::string& kind);
  // Takes the outcome of a record, such as why it gave no row. See ImportReport::RecordOutcome.
  absl::Status RecordOutcome(const absl::Status& outcome, const Position& position);
  // The same for an optional field. See ImportReport::FieldOutcome.
  absl::Status FieldOutcome(const absl::Status& outcome, const Position& position);
  // Call after the last row.
  absl::Status Finish();

 private:
  // A date such as 9/3/2016 is ambiguous. Its record, and all after it, wait until another date
  // shows whether the day or the month comes first.
  struct Waiting {
    std::string key, business_id, user_id, text;
    std::string date;  // Empty unless it is the date that waits.
    std::optional<int64_t> unix_seconds;
    std::optional<float> stars;
    v1::Event::Kind kind = v1::Event::KIND_UNSPECIFIED;  // Unspecified for a review.
    FieldSet given;
    Position position;
  };

  absl::Status AddRecord(const Row& row, absl::Span<const Node* const> record,
                         const Position& position, std::vector<std::string>& unread);
  absl::Status AddBusiness(const Row& row, BusinessPart part);
  absl::Status AddReview(const Row& row, const Position& position);
  absl::Status AddEvent(const Row& row, const Position& position);
  absl::StatusOr<std::optional<float>> StarsIn(const Row& row, absl::string_view business_id);
  // Sets `seconds`, or gives the text of a date that must wait.
  absl::StatusOr<absl::string_view> ReadDate(const Row& row, Field field,
                                             std::optional<int64_t>& seconds);
  template <typename Record>
  absl::Status AddOrWait(const Record& record, absl::string_view waiting_date, FieldSet given,
                         const Position& position);
  absl::Status Release(const Waiting& waiting);
  absl::Status AmbiguousDateError() const;

  const std::string& file_;
  Intake& intake_;
  ImportReport& report_;
  int file_number_;
  DateParser dates_;
  EventKinds kinds_;
  StandInKeys keys_;
  // A joined table repeats a business in each of its reviews. This has the hash of each such
  // business by its id, so that it is added only once.
  absl::flat_hash_map<std::string, size_t> joined_;
  RatingWatch ratings_;
  std::deque<Waiting> waiting_;
  size_t waiting_bytes_ = 0;
  int64_t relative_dates_ = 0;
  bool empty_ = true;
  std::map<std::string, int64_t> passed_over_;
};

}  // namespace maitre
