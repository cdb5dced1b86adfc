// The server's log, on standard error. It must never be given review text or a database URL.
#pragma once

#include "absl/strings/string_view.h"

namespace maitre {

void LogInfo(absl::string_view message);
void LogWarning(absl::string_view message);

}  // namespace maitre
