// The queue of operations, as those who run them see it. Work may run twice, but only the newest
// attempt at an unfinished operation can write: for any other, each call that takes an Attempt is
// ABORTED and changes nothing. So a result is published once.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "maitre/v1/operation.pb.h"
#include "storage/datasets/datasets.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// One go at one operation.
struct Attempt {
  int32_t operation_id = 0;
  int32_t number = 0;
};

// How long an attempt keeps its operation without renewing. A LeaseWatch then ends its lease.
inline constexpr absl::Duration kLease = absl::Seconds(10);

// An operation fails once this many of its attempts have let their leases lapse.
inline constexpr int kMostLapses = 3;

// A process that runs operations.
struct Claimant {
  std::string name;
  std::set<std::string> plugins;
};

// Starts an attempt at the oldest operation that is queued or whose lease has lapsed, if any. It
// passes over those that need a plugin that the claimant lacks, and notes that as their stage.
absl::StatusOr<std::optional<Attempt>> Claim(Database& database, const Claimant& claimant);

// Ends every lease now. For a caller who knows that no attempt is running.
absl::Status ExpireLeases(Database& database);

// Extends the lease. Gives a stamp that changes whenever the attempt reports progress.
absl::StatusOr<std::string> Renew(Database& database, Attempt attempt);

// Puts the operation back in the queue. This does not count as a lapse.
absl::Status Release(Database& database, Attempt attempt);

// The same, counting as a lapse.
absl::Status Abandon(Database& database, Attempt attempt);

// The trainings that are running on some data, by operation id.
struct AffectedTrainings {
  std::vector<int32_t> restarted;
  // These have started again so often that they might otherwise never end.
  std::vector<int32_t> going_on;
};

// For an erasure: puts the trainings on a revision of a dataset, or a later one, back in the queue.
// Until the transaction ends, no operation on that dataset starts or stores a result.
absl::StatusOr<AffectedTrainings> RestartTrainings(Transaction& transaction, DatasetRevision from);

struct Assignment {
  v1::Operation request;  // With only its request set.
  DatasetRevision data;
};

absl::StatusOr<Assignment> ReadAssignment(Database& database, Attempt attempt);

struct ProgressReport {
  std::string stage;
  double fraction = 0;
  int64_t peak_memory_bytes = 0;
};

absl::Status Report(Database& database, Attempt attempt, const ProgressReport& report);

// Each of these ends the operation.
absl::Status PublishModel(Database& database, Attempt attempt, v1::Model description,
                          absl::string_view artifact);
absl::Status PublishEvaluation(Database& database, Attempt attempt, v1::Evaluation evaluation,
                               absl::Span<const v1::HeldOutReview> held_out = {});
absl::Status Fail(Database& database, Attempt attempt, const absl::Status& error);

}  // namespace maitre::storage
