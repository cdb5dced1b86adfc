#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/ingest/gathered_businesses.h"
#include "engine/ingest/import_report.h"
#include "engine/ingest/one_day_files.h"
#include "engine/ingest/stand_in_keys.h"
#include "engine/records/record_sink.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// The gate that every record of an import passes, whether it was read from a file or sent
// ready-made: it checks the record, gives it its stored form and hands it to the sink. A bad one is
// INVALID_ARGUMENT.
class Intake {
 public:
  // The arguments must outlive the Intake.
  Intake(const v1::ImportDatasetRequest::Start& options, RecordSink& sink, ImportReport& report)
      : options_(options), sink_(sink), report_(report) {}

  // Converts a rating on the import's scale to stars from 1 to 5.
  absl::StatusOr<float> ToStars(float rating) const;

  // The number by which a part names the file of its hours.
  int NumberFile(const std::string& file) { return one_day_files_.NumberFile(file); }

  // Notes fields that the import's entries of businesses may have. In a snapshot, an entry that
  // lacks one of them has lost it, as JSON leaves out a key, or a side table a row, that is
  // missing.
  void ExpectFields(FieldSet fields) { expected_fields_ |= fields; }

  absl::Status Add(BusinessPart part);
  // The review's `stars` are on the import's scale, and are converted here.
  absl::Status Add(v1::Review review, StandInKeys& keys);
  absl::Status Add(v1::Event event, StandInKeys& keys);
  // For these two, the key is the record's id or is empty, and all strings are UTF-8 with no NUL.
  absl::Status Add(const Review& review, FieldSet given, StandInKeys& keys);
  absl::Status Add(const Event& event, FieldSet given, StandInKeys& keys);

  // Hands over the businesses, which have waited in case more parts of them would come.
  absl::Status Finish();

 private:
  absl::Status FinishHours(BusinessPart& whole);

  const v1::ImportDatasetRequest::Start& options_;
  RecordSink& sink_;
  ImportReport& report_;
  GatheredBusinesses businesses_;
  FieldSet expected_fields_;
  OneDayFiles one_day_files_;
  std::vector<std::string> mended_slips_;  // The quoted ids of businesses.
};

// Replaces each NUL, which PostgreSQL cannot store, by U+FFFD.
void ReplaceNuls(std::string& text);

}  // namespace maitre
