#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/ingest/rows/row.h"

namespace maitre {

// Fills rows and cells from JSON. An escaped NUL or half of a surrogate pair becomes U+FFFD.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // Reads one object, and uses `json` as scratch space. The members of an object named
  // "properties" or "event_properties" have keys such as "properties.item_id".
  absl::Status ParseRow(std::string& json, FieldNames& names, Row& row);
  // The keys of that object that gave no field. Valid until the next call.
  std::vector<absl::string_view> UnreadKeys() const;
  // Reads the value of one field into an empty cell. False if it is not JSON at all.
  absl::StatusOr<bool> ParseCell(std::string json, Field field, Cell& cell);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

bool IsUtf8(absl::string_view text);

}  // namespace maitre
