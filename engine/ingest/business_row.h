// The business that a row describes.
#pragma once

#include "absl/status/statusor.h"
#include "engine/ingest/gathered_businesses.h"
#include "engine/ingest/json_parser.h"
#include "engine/ingest/row.h"

namespace maitre {

// Whether a row has any field that only a business has.
bool DescribesBusiness(const Row& row);

// Whether a row says that its hours are a model's. Such hours never become listed ones, or the
// next model would learn from the last one's guesses.
bool HasInferredHours(const Row& row);

// `json` is for cells that hold a list as text.
absl::StatusOr<BusinessPart> ReadBusinessRow(const Row& row, JsonParser& json);

}  // namespace maitre
