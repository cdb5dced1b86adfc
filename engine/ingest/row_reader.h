#pragma once

#include <cstdint>
#include <map>

#include "absl/status/status.h"
#include "engine/ingest/dates.h"
#include "engine/ingest/intake.h"
#include "engine/ingest/row.h"

namespace maitre {

// Makes businesses and reviews of the rows of one file. A row's fields say which it is, or that it
// is one of Yelp's other records, which are counted and passed over. Errors name the line.
class RowReader {
 public:
  // `intake` must outlive this.
  RowReader(v1::DateOrder date_order, Intake& intake) : intake_(intake), dates_(date_order) {}

  absl::Status Add(const Row& row, int64_t line);
  // Call after the last row.
  absl::Status Finish() const;

  // How many records were passed over, by kind.
  const std::map<absl::string_view, int64_t>& passed_over() const { return passed_over_; }

 private:
  absl::Status AddRecord(const Row& row);
  absl::Status AddReview(const Row& row);

  Intake& intake_;
  DateParser dates_;
  int64_t guessed_date_line_ = 0;
  std::map<absl::string_view, int64_t> passed_over_;
};

}  // namespace maitre
