// The API's messages as JSON, the same from the command line and over HTTP.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace maitre {

// Protobuf JSON with default values printed, on one line that ends in "\n".
absl::StatusOr<std::string> ToJsonLine(const google::protobuf::Message& message);

// Protobuf JSON laid out for editing.
absl::StatusOr<std::string> ToIndentedJson(const google::protobuf::Message& message);

// INVALID_ARGUMENT, with the fields that the message has, if the JSON is malformed, is nested too
// deeply or has an unknown field.
absl::Status FromJson(absl::string_view json, google::protobuf::Message& message);

}  // namespace maitre
