// Early returns for functions that give an absl::Status or absl::StatusOr.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(expression)                                       \
  do {                                                                    \
    if (absl::Status maitre_status = (expression); !maitre_status.ok()) { \
      return maitre_status;                                               \
    }                                                                     \
  } while (false)

// ASSIGN_OR_RETURN(const Week week, ParseWeek(text));
#define ASSIGN_OR_RETURN(target, ...) \
  MAITRE_ASSIGN_OR_RETURN(MAITRE_JOIN(maitre_result_, __COUNTER__), target, __VA_ARGS__)

#define MAITRE_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                       \
  if (!result.ok()) return result.status();          \
  target = *std::move(result)
#define MAITRE_JOIN(left, right) MAITRE_JOIN_TOKENS(left, right)
#define MAITRE_JOIN_TOKENS(left, right) left##right

namespace maitre {

// The same error, as "WHERE: message". Success stays success.
inline absl::Status At(absl::string_view where, const absl::Status& status) {
  return status.ok() ? status
                     : absl::Status(status.code(), absl::StrCat(where, ": ", status.message()));
}

}  // namespace maitre
