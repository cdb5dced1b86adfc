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

// Returns a copy of the records in the protocol's city and dates, or nothing if it uses all the
// data.
absl::StatusOr<std::optional<Snapshot>> SelectReviews(const Snapshot& snapshot,
                                                      const v1::TasteProtocol& protocol);

// A user to test on. A restaurant is identified by its position in RestaurantsIn(snapshot).
struct TestUser {
  absl::string_view id;
  std::vector<Action> history;
  // The ratings that chances are tested on, in the order of their restaurants.
  std::vector<MaitreRating> held;
  std::vector<uint32_t> held_reviews;  // The position of each of those in snapshot.reviews().
  // The restaurants that the user's list should hold, in order. Empty if they get no list.
  std::vector<uint32_t> chosen;
  // The number of their reviews in the training part, plus the number of restaurants at which they
  // have only events.
  uint32_t history_size = 0;
};

// Makes the held-out likes the users' choices. A list takes a pass over the catalogue, so only up
// to 5,000 evenly spaced users get one, which measures recall to within .01.
void ChooseLikes(std::vector<TestUser>& users);

// The training part and the test users of an evaluation. It points into the snapshot.
struct TestSplit {
  // Depth 0 holds out the test part. Each further depth, up to 2, hides what the one before held
  // out, and cuts the rest in the same way. FAILED_PRECONDITION if that leaves nothing to test on.
  static absl::StatusOr<TestSplit> Of(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                                      int depth);

  bool by_time() const { return cut_day != 0; }
  bool of_ratings_at_random() const { return !by_time() && RatingCount() > 0; }
  size_t RatingCount() const;
  // The number of users who get a list.
  size_t ListCount() const;

  std::vector<TestUser> users;
  // Users with a history of size 1 or 2. They are tested separately, and only if the protocol sets
  // no minimum.
  std::vector<TestUser> light_users;
  std::vector<bool> hidden;  // A flag for each review, and then for each event.
  // The restaurants that no list may hold, as the training part has nothing on them.
  std::vector<uint32_t> unknown;
  // In a split by time, the first hidden day since 1970, and how many days from then are tested.
  uint32_t cut_day = 0;
  uint32_t test_days = 0;
  std::string description;  // What follows "Tested on" in the protocol's sentence.
};

}  // namespace maitre
