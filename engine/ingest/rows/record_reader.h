#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "engine/ingest/layouts/layouts.h"
#include "engine/ingest/rows/map_outlines.h"
#include "engine/ingest/rows/record_shapes.h"
#include "engine/ingest/rows/row_reader.h"

namespace maitre {

// Takes the records of one file from its format, finds the layout of each, and hands its fields to
// a RowReader. It also opens what wraps records, as {"features": [...]} does, reads the reviews
// within a business, and reports what was not read. Errors name the position.
class RecordReader {
 public:
  // The arguments must outlive the reader.
  RecordReader(const std::string& file, const v1::ImportDatasetRequest::Start& options,
               Layouts& layouts, Intake& intake, ImportReport& report);

  // Adds a JSON object: a record, or a wrapper of records.
  absl::Status Add(const Node& record, const Position& position);
  // Whether an object is no record itself, so that any records are within it.
  bool IsWrapper(const Node& object);
  // Adds the records in a wrapper. It may have none.
  absl::Status AddWrapped(const Node& wrapper, const Position& position, int depth = 0);

  // The shape of a table's rows.
  absl::StatusOr<Shape> ReadHeader(std::vector<std::string> names, const Position& position);
  absl::Status AddRow(Shape& shape, absl::Span<const Node* const> cells, const Position& position);

  // Replaces bytes that are not UTF-8 by U+FFFD if bad rows are skipped, and otherwise fails.
  absl::Status MendText(std::string& text, const Position& position);
  // Takes the outcome of a record, such as why it could not be parsed.
  absl::Status RecordOutcome(const absl::Status& outcome, const Position& position) {
    return rows_.RecordOutcome(outcome, position);
  }
  absl::Status FieldOutcome(const absl::Status& outcome, const Position& position) {
    return rows_.FieldOutcome(outcome, position);
  }

  const Layouts& layouts() const { return layouts_; }

  // Call after the last record.
  absl::Status Finish();

 private:
  bool HoldsRecords(const Node& value, int depth);
  absl::Status AddAll(const Node& value, const Position& position, int depth);
  // Fills `row_` and adds it, with its reviews. Returns false if it was skipped.
  absl::StatusOr<bool> Read(Shape& shape, absl::Span<const Node* const> cells,
                            const Position& position);
  absl::Status AddReviews(const Position& position);
  // Reports what a row did not read, under names that begin with `prefix`.
  void Note(Shape& shape, const Row& row, absl::Span<const Node* const> cells,
            absl::string_view prefix);
  void LeaveUnread(std::string name);

  const std::string& file_;
  Layouts& layouts_;
  Intake& intake_;
  ImportReport& report_;
  RowReader rows_;
  RecordShapes shapes_;
  absl::flat_hash_map<const Layout*, std::unique_ptr<RecordShapes>> review_shapes_;
  Row row_;
  Row review_row_;
  std::vector<const Node*> cells_;
  MapOutlines outlines_;
  std::vector<std::string> newly_unread_;
  std::vector<std::string> unread_;  // In the order in which they were met.
  absl::flat_hash_set<std::string> is_unread_;
};

}  // namespace maitre
