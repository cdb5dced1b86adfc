// Which reviews and events an evaluation of tastes uses, and which of them it tests on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/records/snapshot.h"
#include "engine/taste/history/actions.h"
#include "maitre/abi.h"
#include "maitre/v1/study.pb.h"

namespace maitre {

// INVALID_ARGUMENT names the field at fault. The rest of this file takes a checked protocol.
absl::Status CheckTasteProtocol(const v1::TasteProtocol& protocol);

// A copy of the protocol's city and dates, or none if it takes all the data.
absl::StatusOr<std::optional<Snapshot>> SelectReviews(const Snapshot& snapshot,
                                                      const v1::TasteProtocol& protocol);

// Restaurants go by their position in RestaurantsIn(snapshot).
struct TestUser {
  absl::string_view id;
  std::vector<Action> history;
  // The ratings that chances are tested on, in the order of their restaurants.
  std::vector<MaitreRating> held;
  std::vector<uint32_t> held_reviews;  // Along `held`: positions in snapshot.reviews().
  // The restaurants that the user's list should hold, in order. Empty if they get no list.
  std::vector<uint32_t> chosen;
  // Their reviews in the training part, and the other restaurants at which they have events there.
  uint32_t history_size = 0;
};

// Makes the held-out likes the users' choices. A list takes a pass over the catalogue, so only up
// to 5,000 evenly spaced users get one, which measures recall to within .01.
void ChooseLikes(std::vector<TestUser>& users);

// It points into the snapshot.
struct TestSplit {
  // Depth 0 holds out the test part. Each further depth, up to 2, hides what the one before held
  // out, and cuts the rest in the same way. FAILED_PRECONDITION if that leaves nothing to test on.
  static absl::StatusOr<TestSplit> Of(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                                      int depth);

  bool by_time() const { return cut_day != 0; }
  bool of_ratings_at_random() const { return !by_time() && RatingCount() > 0; }
  size_t RatingCount() const;
  // Of the users who get a list.
  size_t ListCount() const;

  std::vector<TestUser> users;
  // Those with a history of one or two, if the protocol's default minimum leaves them out.
  std::vector<TestUser> light_users;
  std::vector<bool> hidden;  // Along snapshot.reviews(), and then snapshot.events().
  // The restaurants that no list may hold, as the training part has nothing on them.
  std::vector<uint32_t> unknown;
  // In a split by time, the first hidden day since 1970, and how many days from then are tested.
  uint32_t cut_day = 0;
  uint32_t test_days = 0;
  std::string description;  // What follows "Tested on" in the protocol's sentence.
};

}  // namespace maitre
