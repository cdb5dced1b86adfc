// The business that a row describes.
#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/ingest/gathered_businesses.h"
#include "engine/ingest/rows/row.h"

namespace maitre {

// Takes the outcome of reading an optional field. It returns an error if that should cost the whole
// row, and OK if the row goes on without the field.
using ExcuseField = absl::FunctionRef<absl::Status(const absl::Status& outcome)>;

// Whether a row says that its hours are a model's. Such hours never become listed ones, or the
// next model would learn from the last one's guesses.
bool HasInferredHours(const Row& row);

// `record` is what filled the row, and its spare columns become attributes. The names of values
// that turn out to be of no use go to `unread`.
absl::StatusOr<BusinessPart> ReadBusinessRow(const Row& row, absl::Span<const Node* const> record,
                                             ExcuseField excuse, std::vector<std::string>& unread);

}  // namespace maitre
