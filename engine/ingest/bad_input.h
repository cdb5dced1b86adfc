// The wording of errors about what a file holds.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace maitre {

template <typename... Parts>
absl::Status BadInput(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Quotes a value from a file for a message. It is escaped, and cut short if it is long.
inline std::string Quoted(absl::string_view value) {
  constexpr size_t kMostShown = 40;
  return absl::StrCat("\"", absl::CHexEscape(value.substr(0, kMostShown)),
                      value.size() > kMostShown ? "...\"" : "\"");
}

// Prefixes an INVALID_ARGUMENT with the place in the input where it was found. Other errors, such
// as a lost database, are returned unchanged.
inline absl::Status FoundAt(absl::string_view where, const absl::Status& status) {
  return absl::IsInvalidArgument(status) ? At(where, status) : status;
}

}  // namespace maitre
