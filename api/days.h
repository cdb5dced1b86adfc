// The days of the API, for the server and the command line alike.
#pragma once

#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// Whether a value of the enum v1::Day is one of the seven days.
inline bool IsDay(int day) { return v1::MONDAY <= day && day <= v1::SUNDAY; }

// The day whose English name starts with these two or more letters, in any letter case.
inline std::optional<v1::Day> ParseDay(absl::string_view name) {
  for (int day = v1::MONDAY; name.size() >= 2 && day <= v1::SUNDAY; ++day) {
    if (absl::StartsWithIgnoreCase(v1::Day_Name(day), name)) return static_cast<v1::Day>(day);
  }
  return std::nullopt;
}

}  // namespace maitre
