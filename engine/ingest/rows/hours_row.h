#pragma once

#include "absl/status/status.h"
#include "engine/ingest/gathered_businesses.h"
#include "engine/ingest/rows/row.h"

namespace maitre {

// Sets the hours of a part from a row that has fields for them. After an error it has none.
absl::Status ReadHours(const Row& row, BusinessPart& part);

}  // namespace maitre
