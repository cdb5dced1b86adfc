// What an erasure or a takedown leaves behind, so that no later write brings the records back.
// Tombstones are digests. These functions give the SQL that makes and finds them.
#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "storage/datasets/record_tables.h"

namespace maitre::storage {

// Different people write "Great food!" about one restaurant, so a shorter text identifies nobody.
inline constexpr int kShortestIdentifyingText = 30;

// The digest of a text expression, as erased_users holds it for a user's id.
std::string Sha256Sql(absl::string_view text);

// An array with the tombstones of the review in the row `alias`. Some may be NULL.
std::string ReviewTombstonesSql(absl::string_view alias);

// A condition that holds if the record in the row `alias` must stay out of a dataset: its user has
// been erased, or it has the id and the text of an erased review. For a review that names no user,
// either of those two is enough.
std::string IsErasedSql(const RecordTable& table, absl::string_view alias, int64_t dataset_id);

// An array with the tombstones that a takedown of the review in the row `alias` leaves. One is for
// its id, and one for its text, which is NULL if it has none.
std::string TakedownTombstonesSql(absl::string_view alias);

// A condition that holds if the record in the row `alias` is a review that has been taken down: it
// has the id of one, or its business and text. A short text must have the same user too.
std::string IsTakenDownSql(const RecordTable& table, absl::string_view alias, int64_t dataset_id);

}  // namespace maitre::storage
