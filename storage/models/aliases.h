// Aliases: names for versions of a model, each with the history of where it has pointed.
//
// Until a model has the alias "live", each version serves while it is the newest. So the history of
// "live" starts with all the versions that exist when it is first moved.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "maitre/v1/result_service.pb.h"
#include "storage/postgres/database.h"
#include "storage/writes/receipts.h"

namespace maitre::storage {

struct Alias {
  // The ABORTED error for a caller who expected the alias at another version than `current`. Zero
  // means that the alias points nowhere.
  absl::Status Conflict(int32_t current) const;

  std::string model;
  std::string name;
};

// Points the alias at a version. ABORTED if `from` is given and is not where the alias points. The
// answer has the comparison that the promotion rests on, if there is one.
absl::StatusOr<v1::AliasMove> Promote(
    Database& database, const Alias& alias, int32_t version, std::optional<int32_t> from,
    const std::optional<v1::AliasMove::Comparison>& comparison = {}, const Receipt& receipt = {});

// The version that a name alone stands for, or zero if it has none. It stays so until the
// transaction ends, whatever versions that adds: the name is locked, and gets the alias "live" if
// it had versions and no such alias.
absl::StatusOr<int32_t> HoldLiveVersion(Transaction& transaction, const std::string& model);

// Points an alias at a version, in a transaction that holds the name's lock.
absl::Status PointAlias(Transaction& transaction, const Alias& alias, int32_t version);

// Forgets the moves since the alias last pointed at `to`. ABORTED unless it points at `from`, and
// `to` is the version before that.
absl::StatusOr<v1::AliasMove> RollBack(Database& database, const Alias& alias, int32_t from,
                                       int32_t to, const Receipt& receipt = {});

absl::Status DeleteAlias(Database& database, const Alias& alias, const Receipt& receipt = {});

// Deletes all but the newest request.keep() versions. It spares the version `serving`, the current
// and previous versions of each alias, those that unfinished operations use, and those whose next
// version is less than `keep_for` old.
absl::StatusOr<v1::PruneModelResponse> Prune(Database& database,
                                             const v1::PruneModelRequest& request, int32_t serving,
                                             absl::Duration keep_for, const Receipt& receipt = {});

}  // namespace maitre::storage
