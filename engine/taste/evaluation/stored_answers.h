// Asks a stored model of tastes about test users, as a client would.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/pipeline/registry.h"
#include "engine/taste/evaluation/answers.h"

namespace maitre {

// For each review and then each event, a hash of its user, business and kind. These match records
// between revisions, whatever has become of their ids, dates and stars.
std::vector<uint64_t> VisitsOf(const Snapshot& snapshot);

// Adds VisitsOf(snapshot) to `visits`, which stays sorted and free of repeats.
void AddVisits(const Snapshot& snapshot, std::vector<uint64_t>& visits);

// Flags each review and then each event whose hash is missing from the sorted `visits`.
std::vector<bool> NotAmong(const Snapshot& snapshot, const std::vector<uint64_t>& visits);

// The businesses of `listings`, with their reviews and events in `records` that are not `hidden`.
Snapshot Without(const Snapshot& records, const std::vector<bool>& hidden,
                 const Snapshot& listings);

// Loads the model with the data in `served`, and asks it about each user. The users' restaurant
// numbers must refer to `served`.
absl::StatusOr<Answers> AskStored(const Registry& registry, absl::string_view artifact,
                                  const Snapshot& served, absl::Span<const TestUser> users);

}  // namespace maitre
