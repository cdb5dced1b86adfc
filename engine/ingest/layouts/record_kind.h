// Decides what a record in the usual layout is. It looks at which columns the record has, never at
// their values. A source's own layout needs none of this, as it says what its records are.
#pragma once

#include "absl/status/statusor.h"
#include "engine/ingest/layouts/bindings.h"

namespace maitre {

// `event_kind_given` says that the import has a kind for events that name none.
//
// INVALID_ARGUMENT if reading the record would rest on a guess. That is a fault of the whole file,
// so skipping bad rows does not get past it.
absl::StatusOr<RecordKind> KindOf(const Layout& usual, const ChosenPaths& chosen,
                                  const Columns& columns, bool event_kind_given);

}  // namespace maitre
