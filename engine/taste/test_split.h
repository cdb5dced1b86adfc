// Which reviews an evaluation of tastes uses, and which of them it tests on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/records/snapshot.h"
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
  std::vector<MaitreRating> history;
  std::vector<MaitreRating> held;
  std::vector<uint32_t> held_reviews;  // Along `held`: positions in snapshot.reviews().
};

// It points into the snapshot.
struct TestSplit {
  // Depth 0 holds out the test part. Each further depth, up to 2, hides what the one before held
  // out, and cuts the rest in the same way. FAILED_PRECONDITION if that leaves nothing to test on.
  static absl::StatusOr<TestSplit> Of(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                                      int depth);

  std::vector<TestUser> users;
  std::vector<bool> hidden;  // Along snapshot.reviews().
  std::string description;   // Such as "90 ratings by 12 users with...".
};

}  // namespace maitre
