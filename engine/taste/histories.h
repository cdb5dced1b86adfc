#pragma once

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "maitre/abi.h"

namespace maitre {

// The positions of the businesses that are restaurants.
std::vector<uint32_t> RestaurantsIn(const Snapshot& snapshot);

// Who rated what. Someone who rated a restaurant twice counts with their latest stars, and a
// rating with no user id counts as that of a user with no other.
struct Histories {
  static constexpr uint32_t kNoSingleReview = UINT32_MAX;

  // Restaurant r is snapshot.businesses()[catalogue[r]]. Reviews marked in `hidden` are left out,
  // and `guesses` stand in where a user gave a restaurant no stars; each is empty or runs along
  // snapshot.reviews(). User ids point into the snapshot.
  static Histories Of(const Snapshot& snapshot, absl::Span<const uint32_t> catalogue,
                      const std::vector<bool>& hidden = {}, absl::Span<const float> guesses = {});

  struct User {
    absl::string_view id;
    uint32_t first = 0;  // Where their ratings start.
    uint32_t rating_count = 0;
    uint32_t review_count = 0;  // Repeats and reviews with no stars included.
  };

  std::vector<User> users;
  std::vector<MaitreRating> ratings;  // By user, then restaurant.
  // For each rating, its position in snapshot.reviews(), or kNoSingleReview if its stars are a
  // guess or the user has more than one review of that restaurant. Only the others can be held out.
  std::vector<uint32_t> reviews;
  // Restaurants that a user reviewed with no stars, given or guessed, in the same order.
  std::vector<MaitreRating> unrated;

  absl::Span<const MaitreRating> RatingsOf(uint32_t user) const {
    return absl::MakeSpan(ratings).subspan(users[user].first, users[user].rating_count);
  }
};

// Keeps the `most` users with the most reviews, in that order and then by id.
void KeepHeaviest(std::vector<Histories::User>& users, size_t most);

inline bool Likes(const MaitreRating& rating) { return rating.stars >= kLikeStars; }

}  // namespace maitre
