// Recognises the columns of events, under the names that analytics tools and apps give them. Those
// names, such as "type" or "timestamp", mean nothing in a business or a review.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/ingest/rows/field_names.h"

namespace maitre {

// The field that a name, as FoldName gives it, stands for in an event. Otherwise kOther.
Field EventFieldOf(absl::string_view folded_name);

// If a record with these columns is an event, puts the field of each in `fields` and gives true.
// `kind_given` says that the import has a kind for events that name none.
bool FindEventFields(absl::Span<const NamedColumn> columns, bool kind_given,
                     std::vector<Field>& fields);

}  // namespace maitre
