#pragma once

#include <string>

#include "absl/strings/ascii.h"
#include "google/protobuf/text_format.h"

namespace maitre {

// A message as text that a test can spell out. Newer debug strings start with a random mark.
inline std::string OneLine(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  if (!printer.PrintToString(message, &text)) return "(unprintable)";
  absl::StripTrailingAsciiWhitespace(&text);
  return text;
}

}  // namespace maitre
