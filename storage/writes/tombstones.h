// What an erasure leaves behind, so that no later write brings the user's records back. Tombstones
// are digests. These functions give the SQL that makes and finds them.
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

// A wider condition. It also holds for another user's review that has an erased review's id.
std::string IsTouchedByErasureSql(const RecordTable& table, absl::string_view alias,
                                  int64_t dataset_id);

}  // namespace maitre::storage
