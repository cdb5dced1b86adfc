// Decides whether a newly trained version of a model may replace the live one.
//
// A version has learned from all of its revision, so no data is left to test it on. The check
// therefore holds out a test part, and trains both versions again without it. The test part comes
// from the live version's data, which can be trusted. A worse recipe and damaged data then both
// show as a worse figure.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/learning.h"
#include "maitre/v1/operation.pb.h"

namespace maitre {

// The request and the data that a version is trained from.
struct VersionTraining {
  v1::TrainRequest request;
  const Snapshot& data;
};

struct CheckInput {
  const Registry& registry;
  VersionTraining live;
  VersionTraining fresh;
  // The live version as it is stored. Empty if it cannot be read.
  absl::string_view live_artifact;
  // True if both versions have the same recipe. A small loss is then put down to luck.
  bool is_routine;
  Progress progress;
};

struct Check {
  bool failed = false;
  // Completes a sentence about the new version, as in "it is no worse than the live version: ...".
  std::string reason;
  // The comparison of the two versions. Absent if there was too little data to test on.
  std::optional<v1::Evaluation> evaluation;
};

absl::StatusOr<Check> CheckHours(const CheckInput& input);
// This check also fails if the records that were added since the live version look damaged.
absl::StatusOr<Check> CheckTaste(const CheckInput& input);

// The rest of this file is shared by CheckHours and CheckTaste.

// The names of the two candidates in a check's evaluation. The live version comes first.
inline constexpr char kLiveVersion[] = "live version";
inline constexpr char kNewVersion[] = "new version";

struct Criterion {
  const char* metric;
  const char* label;
  bool higher_is_better;
  // The share of the live version's figure that a routine retraining may lose.
  double tolerance;
};

// Fails if the new version is worse by any criterion: the paired 95% interval of the difference
// leaves out 0 and, in a routine retraining, the loss is beyond the tolerance.
Check Judge(v1::Evaluation evaluation, absl::Span<const Criterion> criteria, bool is_routine);

// These two turn FAILED_PRECONDITION, which means too little data, into a result. If the live
// version cannot be trained or tested, the new one passes unchecked. If only the new one cannot be
// trained, it fails. Any other error is returned as it is.
absl::StatusOr<Check> Unchecked(const absl::Status& error);
absl::StatusOr<Check> Untrainable(const absl::Status& error);

// Finds a measurement that belongs to no fold and no curve. Returns null if there is none.
const v1::Measurement* FindFigure(const v1::Evaluation& evaluation, absl::string_view candidate,
                                  absl::string_view metric, absl::string_view slice = "all");

}  // namespace maitre
