#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// Reads the dates of one file, which all have one day-month order:
//
//   2016-03-09    2016-03-09 14:02:11    2016-03-09T14:02:11.5-07:00    20160309
//   3/9/2016      3/9/2016 2:02 PM       1457532131                     1457532131000
//   9 Mar 2016    March 9, 2016          3/25/16                        1457532131000000
//
// A time with no zone is UTC, and fractions of a second are dropped. Unless the order is stated,
// the first date that can be read only one way settles it.
class DateParser {
 public:
  explicit DateParser(v1::DateOrder order) : order_(order) {}

  // Seconds since 1970, or nothing if that depends on an order which is not yet settled.
  absl::StatusOr<std::optional<int64_t>> Parse(absl::string_view text);

  bool settled() const { return order_ != v1::DATE_ORDER_UNSPECIFIED; }

 private:
  v1::DateOrder order_;
};

// The seconds that an English date such as "3 days ago" or "Edited a year ago" counts back.
std::optional<int64_t> ParseAge(absl::string_view text);

}  // namespace maitre
