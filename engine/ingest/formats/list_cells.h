#pragma once

#include "absl/status/statusor.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/rows/row.h"

namespace maitre {

// A row's cell, with items in place of text that spells a list or object, as a table's cell must:
// in JSON, as Python prints it (['Thai', "Men's"]), or as a PostgreSQL array ({Thai,"Wine Bars"}).
// Other text stays text, without spaces around it, and is empty if it means nothing.
absl::StatusOr<Cell> UnpackList(const Row& row, Field field, JsonParser& json);

}  // namespace maitre
