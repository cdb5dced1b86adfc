// Splits that test where people go next: on restaurants that are new to them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/taste/evaluation/test_split.h"

namespace maitre {

inline constexpr int kDefaultEarlierReviews = 3;

// A protocol that tests every user with any history, which makes the most of little data.
v1::TasteProtocol ProtocolForAllUsers();

// The day of each review, and then of each event, as in Action::day.
std::vector<uint32_t> DaysOf(const Snapshot& snapshot);

// Tests on the `tested` records, which must be `hidden`. Both masks have a flag for each review and
// then each event.
//
// A record counts if its user has enough history, its restaurant has some, and the user has neither
// been there nor dismissed it. Chances are tested on all such ratings. Lists are tested on likes,
// saves, orders, bookings and visits, and also on clicks and then views if the others are few.
// Of more than 3,000 users, those with the lowest SHA-256 of their id get a list.
//
// The result may have no users. Its description tells the counts, and not how records were chosen.
TestSplit SplitOnNext(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                      std::vector<bool> hidden, const std::vector<bool>& tested);

// A split at `cut_day`, or at a day chosen from the data. `depth` is as in TestSplit::Of.
// OUT_OF_RANGE, with a clause that says why, if the data has no day to choose.
absl::StatusOr<TestSplit> SplitByTime(const Snapshot& snapshot, const v1::TasteProtocol& protocol,
                                      std::optional<uint32_t> cut_day, int depth);

}  // namespace maitre
