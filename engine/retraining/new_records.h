// Checks of the records that are new since a live version, which need no model. Each compares them
// with the `live` version's records of the same kind, and gives a clause if they are far apart.
//
// A mask runs along a snapshot's reviews and then its events.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/records/snapshot.h"
#include "engine/records/stray_counts.h"
#include "engine/taste/history/actions.h"

namespace maitre {

// With fewer users or records, a standard error is itself unreliable.
inline constexpr int kFewestNew = 50;

inline constexpr const char* kKindNames[kActionKinds] = {
    "reviews", "views", "clicks", "saves", "orders", "bookings", "visits", "dismissals"};

// The mask, less the records of other kinds.
std::vector<bool> OfKind(const Snapshot& snapshot, std::vector<bool> mask, uint32_t kind);

// If far more or far fewer of the new ratings are likes, as when a column of stars has been lost.
std::optional<std::string> OddLikes(const Snapshot& live, const Snapshot& fresh,
                                    const std::vector<bool>& is_new);

// If the users of the new records of a kind are nearly all strangers, as when ids have been
// garbled. Only restaurants with records count, since a new city brings new users too.
std::optional<std::string> TooFewReturn(const Snapshot& live, const Snapshot& fresh,
                                        const std::vector<bool>& is_new, uint32_t kind);

// If far more of the added reviews, or of the added events, are of unknown businesses.
std::optional<std::string> TooManyStrays(const Snapshot& live, StrayCounts live_strays,
                                         const Snapshot& fresh, StrayCounts fresh_strays);

}  // namespace maitre
