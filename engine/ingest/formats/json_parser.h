#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "engine/ingest/formats/node.h"

namespace maitre {

// Turns JSON into a Node. An escaped NUL or half of a surrogate pair becomes U+FFFD, Python's NaN
// is a null, and the number 7.0 gives "7", so that it matches the id 7.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // Uses `json` as scratch space, and reuses the memory that `value` holds. The errors are worded
  // for a record.
  absl::Status Parse(std::string& json, Node& value);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

bool IsUtf8(absl::string_view text);

}  // namespace maitre
