#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace maitre {

// FAILED_PRECONDITION if there are ratings, and all or none of them are likes. `purpose` says what
// they are for in the message, as in "learn from".
absl::Status CheckLikesAndDislikes(size_t likes, size_t ratings, absl::string_view purpose);

}  // namespace maitre
