#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace maitre::cli {

// Protobuf JSON with default values printed, on one line that ends in "\n".
std::string JsonLine(const google::protobuf::Message& message);

// Protobuf JSON laid out for editing.
std::string IndentedJson(const google::protobuf::Message& message);

// Throws a Failure that starts with `where` if the JSON is malformed or has an unknown field.
void ParseJson(absl::string_view json, absl::string_view where, google::protobuf::Message& message);

}  // namespace maitre::cli
