#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// Reads the dates of one file, which all have one day-month order:
//
//   2016-03-09    2016-03-09 14:02:11    2016-03-09T14:02:11.5-07:00    20160309
//   3/9/2016      3/9/2016 2:02 PM       1457532131                     1457532131000
//
// A time with no zone is UTC, and fractions of a second are dropped. Unless the order is stated,
// the first date that can be read only one way settles it. Until then dates are read month first,
// and if that proves wrong or is never confirmed, the file is refused.
class DateParser {
 public:
  explicit DateParser(v1::DateOrder order) : order_(order) {}

  // Seconds since 1970.
  absl::StatusOr<int64_t> Parse(absl::string_view text);

  // Whether some date so far rests on an order that is not yet confirmed.
  bool guessing() const { return !guessed_.empty(); }
  // Call after the file's last date.
  absl::Status Finish() const;

 private:
  absl::StatusOr<bool> IsDayFirst(int first, int second, absl::string_view text);

  v1::DateOrder order_;
  std::string guessed_;  // The first date that could be read either way.
};

}  // namespace maitre
