// Checks whether the records that were added since the live version look damaged. These checks need
// no model. Each compares the added records with those of the same kind in the `live` snapshot, and
// returns the reason for an alarm if they are far apart.
//
// A mask has one flag for each of a snapshot's reviews, followed by one for each of its events.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/records/snapshot.h"
#include "engine/taste/history/actions.h"

namespace maitre {

// A check needs this many users or records. With fewer, its standard error is unreliable.
inline constexpr int kFewestNew = 50;

inline constexpr const char* kKindNames[kActionKinds] = {
    "reviews", "views", "clicks", "saves", "orders", "bookings", "visits", "dismissals"};

// Returns the mask with the flags of all other kinds of record cleared.
std::vector<bool> OfKind(const Snapshot& snapshot, std::vector<bool> mask, uint32_t kind);

// Raises an alarm if far more or far fewer of the new ratings are likes, as when a column of stars
// has been lost.
std::optional<std::string> OddLikes(const Snapshot& live, const Snapshot& fresh,
                                    const std::vector<bool>& is_new);

// Raises an alarm if nearly all new records of a kind are by unknown users, as when ids have been
// garbled. Only restaurants with records count, since a new city brings new users too.
std::optional<std::string> TooFewReturn(const Snapshot& live, const Snapshot& fresh,
                                        const std::vector<bool>& is_new, uint32_t kind);

// Raises an alarm if far more than usual of the added reviews, or of the added events, are of
// unknown businesses.
std::optional<std::string> TooManyUnknownBusinesses(const Snapshot& live, const Snapshot& fresh);

}  // namespace maitre
