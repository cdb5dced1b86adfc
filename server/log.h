// The server's log: one line of logfmt for each event, on standard error. It must never be given
// review text, a token or a database URL.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace maitre {

// Left out of the line if its value is empty.
struct LogField {
  absl::string_view name;
  std::string value;
};

void LogInfo(absl::string_view message, absl::Span<const LogField> fields = {});
void LogWarning(absl::string_view message, absl::Span<const LogField> fields = {});

}  // namespace maitre
