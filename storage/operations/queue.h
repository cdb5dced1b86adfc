// The queue of operations, as workers see it. Work may run twice, but only the newest attempt at an
// unfinished operation can write. For any other attempt, each call is ABORTED and changes nothing.
// So a result is published only once.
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

// One run of an operation. The number rises each time that the operation is claimed.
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
// skips those that need a plugin that the claimant lacks, and notes that as their stage.
absl::StatusOr<std::optional<Attempt>> Claim(Database& database, const Claimant& claimant);

// Ends every lease now. Call it only when no attempt can be running.
absl::Status ExpireLeases(Database& database);

// Extends the lease. Returns a stamp that changes whenever the attempt reports progress.
absl::StatusOr<std::string> Renew(Database& database, Attempt attempt);

// Puts the operation back in the queue. If the attempt has `lapsed`, it counts towards kMostLapses.
absl::Status GiveUp(Database& database, Attempt attempt, bool lapsed);

// The trainings that are running on some data, by operation id.
struct AffectedTrainings {
  std::vector<int32_t> restarted;
  // These are left running, because they have been restarted so often that they might never end.
  std::vector<int32_t> left_running;
};

// Puts back in the queue the trainings that use this revision of a dataset, or a later one. An
// erasure calls it. Until the transaction ends, no operation on the dataset starts or stores a
// result.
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

// A version that was trained to replace the live one, and what its check found.
struct Retrained {
  v1::Model description;
  std::string artifact;
  int32_t live_version = 0;  // The one that it was checked against.
  bool passed = false;
  std::string reason;  // A clause for the summary.
  std::optional<v1::Evaluation> evaluation;
};

// Each of the functions below ends the operation.
absl::Status PublishModel(Database& database, Attempt attempt, v1::Model description,
                          absl::string_view artifact);
absl::Status PublishEvaluation(Database& database, Attempt attempt, v1::Evaluation evaluation,
                               const v1::ExportEvaluationResponse& kept = {});
// Stores the version and the evaluation. In the same commit, "live" moves to the version if it
// passed and the alias has not moved since the check. Otherwise it never serves under its name.
absl::Status PublishRetrained(Database& database, Attempt attempt, const Retrained& retrained);
// For a retraining that would only make the live version again.
absl::Status PublishUpToDate(Database& database, Attempt attempt, const v1::Model& live);
absl::Status Fail(Database& database, Attempt attempt, const absl::Status& error);

}  // namespace maitre::storage
