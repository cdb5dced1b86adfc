// Decides what kind of record a row is. It looks at which fields the row has, never at their
// values.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/ingest/rows/row.h"

namespace maitre {

// A row of a joined table is both a business and a review. One that is neither is a bad row,
// unless it is an event or one of Yelp's other records.
struct RecordKind {
  bool business = false;
  bool review = false;
  bool event = false;
  absl::string_view other;  // Such as "tip".

  bool Reads(Field field) const;
};

bool IsEvent(const Row& row);

// INVALID_ARGUMENT if reading the record would lose part of it or rest on a guess. That is a fault
// of the file's layout, so skipping bad rows does not get past it.
absl::StatusOr<RecordKind> KindOf(const Row& row);

}  // namespace maitre
