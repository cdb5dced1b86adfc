#include "engine/evaluation/labels.h"

#include "absl/strings/substitute.h"
#include "engine/records/review.h"

namespace maitre {

absl::Status CheckLikesAndDislikes(size_t likes, size_t ratings, absl::string_view purpose) {
  if (ratings == 0 || (0 < likes && likes < ratings)) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::Substitute(
      "$0 of the $1 ratings to $2 are likes ($3 stars or more), so nothing tells a like from a "
      "dislike; import ratings of both kinds. If the ratings are not from 1 to 5, import them with "
      "their scale, as in --scale 0..1",
      likes == 0 ? "none" : "all", ratings, purpose, kLikeStars));
}

}  // namespace maitre
