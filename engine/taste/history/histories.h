#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "engine/taste/history/actions.h"
#include "maitre/abi.h"

namespace maitre {

// The positions of the businesses that are restaurants.
std::vector<uint32_t> RestaurantsIn(const Snapshot& snapshot);

// Converts a time to days since 1970. No time gives day 0.
uint32_t DayOf(std::optional<int64_t> unix_seconds);

// Who rated what, and their events. Someone who rated a restaurant twice counts with their latest
// stars, and a rating with no user id counts as that of a user with no other.
struct Histories {
  static constexpr uint32_t kNoSingleReview = UINT32_MAX;

  // Reads the records of the businesses at the positions in `catalogue`, which become restaurants
  // 0, 1, 2 and so on. `hidden` has a flag for each review and then each event, and may end early;
  // flagged records are left out. `guesses` is empty, or holds stars for each review, which are
  // used where the user gave none. User ids point into the snapshot.
  static Histories Of(const Snapshot& snapshot, absl::Span<const uint32_t> catalogue,
                      const std::vector<bool>& hidden = {}, absl::Span<const float> guesses = {});

  struct User {
    absl::string_view id;
    uint32_t first = 0;  // The position of their first rating in `ratings`.
    uint32_t rating_count = 0;
    uint32_t review_count = 0;  // Includes repeats, and reviews with no stars.
    uint32_t first_action = 0;
    uint32_t action_count = 0;
  };

  std::vector<User> users;
  std::vector<MaitreRating> ratings;  // By user, then restaurant.
  // For each rating, its position in snapshot.reviews(), or kNoSingleReview if its stars are a
  // guess or the user has more than one review of that restaurant. A rating with kNoSingleReview
  // cannot be held out.
  std::vector<uint32_t> reviews;
  // One for each restaurant that a user reviewed, with or without stars, and one for each event.
  // They are sorted by user, restaurant and kind.
  std::vector<Action> actions;

  absl::Span<const Action> ActionsOf(uint32_t user) const {
    return absl::MakeSpan(actions).subspan(users[user].first_action, users[user].action_count);
  }
  // The entry of `reviews` for a user's rating of a restaurant, or kNoSingleReview if there is
  // none.
  uint32_t ReviewOf(uint32_t user, uint32_t restaurant) const;
  absl::Span<const MaitreRating> RatingsOf(uint32_t user) const {
    return absl::MakeSpan(ratings).subspan(users[user].first, users[user].rating_count);
  }
};

// Keeps the `most` users with the most reviews, in that order and then by id.
void KeepHeaviest(std::vector<Histories::User>& users, size_t most);

inline bool Likes(const MaitreRating& rating) { return rating.stars >= kLikeStars; }

}  // namespace maitre
