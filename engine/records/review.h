#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace maitre {

// A lightweight review for bulk work: the fields of v1::Review, as views of bytes that something
// else owns.
struct Review {
  // The review_id, or a stand-in made from the other fields. Unique in a dataset.
  absl::string_view key;
  absl::string_view business_id;
  absl::string_view user_id;  // Empty if unknown.
  absl::string_view text;     // UTF-8; empty for a bare rating.
  std::optional<float> stars;
  std::optional<int64_t> unix_seconds;
  int64_t arrival = 0;  // Orders stored reviews by when their writes began.
};

// The fewest stars that count as a like.
inline constexpr float kLikeStars = 4;

}  // namespace maitre
