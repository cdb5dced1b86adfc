// Erasing a user: the only change that reaches back into earlier revisions.
#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "maitre/v1/dataset.pb.h"
#include "storage/database.h"

namespace maitre::storage {

// Deletes a user's reviews from every revision and leaves a tombstone, taking its turn as an import
// does. If there were any it also makes a revision with no rows, so that whatever was loaded or
// cached for the last one is dropped.
absl::StatusOr<v1::EraseUserResponse> EraseUser(Database& database,
                                                const v1::EraseUserRequest& request,
                                                absl::FunctionRef<bool()> cancelled);

// The users whose reviews a dataset no longer takes.
class Tombstones {
 public:
  static absl::StatusOr<Tombstones> Load(Transaction& transaction, int64_t dataset_id);

  bool Contains(absl::string_view user_id) const;

 private:
  absl::flat_hash_set<std::string> digests_;
};

}  // namespace maitre::storage
