// The error for reading a revision that has been pruned.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace maitre::storage {

inline constexpr char kPrunedEnding[] = " has been pruned; see `maitre retention` for what is kept";

inline absl::Status PrunedRevision(int32_t revision) {
  return absl::NotFoundError(absl::StrCat("revision ", revision, kPrunedEnding));
}

inline bool IsPruned(const absl::Status& status) {
  return absl::IsNotFound(status) && absl::EndsWith(status.message(), kPrunedEnding);
}

}  // namespace maitre::storage
