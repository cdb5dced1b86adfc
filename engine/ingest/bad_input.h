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

// A value from a file, short and safe enough to print.
inline std::string Quoted(absl::string_view value) {
  constexpr size_t kMostShown = 40;
  return absl::StrCat("\"", absl::CHexEscape(value.substr(0, kMostShown)),
                      value.size() > kMostShown ? "...\"" : "\"");
}

// Says where bad input was found. Other errors, such as a lost database, have no such place.
inline absl::Status FoundAt(absl::string_view where, const absl::Status& status) {
  return absl::IsInvalidArgument(status) ? At(where, status) : status;
}

}  // namespace maitre
