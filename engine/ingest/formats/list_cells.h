#pragma once

#include "absl/status/statusor.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/rows/row.h"

namespace maitre {

// Returns a row's cell, parsed into items if its text is a list or object. That may be written in
// JSON, as Python prints it (['Thai', "Men's"]), or as a PostgreSQL array ({Thai,"Wine Bars"}).
// Other text is trimmed, and a null marker becomes empty.
absl::StatusOr<Cell> UnpackList(const Row& row, Field field, JsonParser& json);

}  // namespace maitre
