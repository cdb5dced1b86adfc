#include "engine/records/request_review.h"

namespace maitre {

absl::StatusOr<Review> ReviewInRequest(const v1::Review& given) {
  Review review = {given.review_id(), given.business_id(), given.user_id(), given.text()};
  if (given.has_stars()) {
    if (!(given.stars() >= 1 && given.stars() <= 5))
      return absl::InvalidArgumentError("stars run from 1 to 5");
    review.stars = given.stars();
  }
  if (given.has_date()) review.unix_seconds = given.date().seconds();
  return review;
}

}  // namespace maitre
