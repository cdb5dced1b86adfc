#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace maitre::storage {

// INVALID_ARGUMENT unless `name` is up to 63 letters, digits, "-", "_" and ".", starting with a
// letter or digit. `kind` is what it names, such as "dataset".
absl::Status CheckName(absl::string_view kind, absl::string_view name);

}  // namespace maitre::storage
