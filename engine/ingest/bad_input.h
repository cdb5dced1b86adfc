// The wording of errors about what a file holds.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "api/quoted.h"
#include "base/status.h"

namespace maitre {

template <typename... Parts>
absl::Status BadInput(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Prefixes an INVALID_ARGUMENT with the place in the input where it was found. Other errors, such
// as a lost database, are returned unchanged.
inline absl::Status FoundAt(absl::string_view where, const absl::Status& status) {
  return absl::IsInvalidArgument(status) ? At(where, status) : status;
}

}  // namespace maitre
