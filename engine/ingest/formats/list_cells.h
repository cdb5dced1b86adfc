// Lists and objects that are packed into one text, as in a table's cell.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/formats/node.h"

namespace maitre {

// Whether a text begins as a list or an object does.
bool LooksPacked(absl::string_view text);

// Reads a list or object that is written in JSON, as Python prints it (['Thai', "Men's"]), or as a
// PostgreSQL array ({Thai,"Wine Bars"}). Any other text gives nullopt.
std::optional<Node> Unpack(absl::string_view text, JsonParser& parser);

}  // namespace maitre
