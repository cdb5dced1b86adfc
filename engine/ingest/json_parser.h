#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/ingest/row.h"

namespace maitre {

// Fills rows and cells from JSON. An escaped NUL or half of a surrogate pair becomes U+FFFD.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // Reads one object, and uses `json` as scratch space.
  absl::Status ParseRow(std::string& json, FieldNames& names, Row& row);
  // Reads the value of one field into an empty cell. False if it is not JSON at all.
  absl::StatusOr<bool> ParseCell(std::string json, Field field, Cell& cell);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

bool IsUtf8(absl::string_view text);

}  // namespace maitre
