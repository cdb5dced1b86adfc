// Whether a newly trained version may replace the live one.
//
// A version learned from all of its revision, so nothing is left to test it on. Each is therefore
// trained again on its own data without a test part, which comes from the live version's data as
// that can be trusted. So a worse recipe and damaged data both show as a worse figure.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/learning.h"
#include "engine/records/stray_counts.h"
#include "maitre/v1/operation.pb.h"

namespace maitre {

// A version, as the training that makes it.
struct Rival {
  v1::TrainRequest request;
  const Snapshot& data;
  StrayCounts strays = {};  // What its revision has besides. Only a check of tastes reads it.
};

struct Match {
  const Registry& registry;
  Rival live;
  Rival fresh;
  // The live version as it is stored. Empty if it cannot be read.
  absl::string_view live_artifact;
  // The two have the same recipe, and may differ a little by luck.
  bool is_routine;
  Progress progress;
};

struct Check {
  bool failed = false;
  // A clause that gives the reason, such as "it is no worse than the live version: ...".
  std::string reason;
  // None if there was too little to test on.
  std::optional<v1::Evaluation> evaluation;
};

absl::StatusOr<Check> CheckHours(const Match& match);
// Also fails if the records that are new since the live version are unlike earlier ones of their
// kind.
absl::StatusOr<Check> CheckTaste(const Match& match);

// The rest is what those two share.

// The candidates of a check's evaluation, in this order.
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

// The result when a rival's training or the test gave an error. Too little data for the live
// version passes unchecked, and too little for the new one fails. Other errors stay errors.
absl::StatusOr<Check> Unchecked(const absl::Status& error);
absl::StatusOr<Check> Untrainable(const absl::Status& error);

// A figure of the result as a whole, or null.
const v1::Measurement* FindFigure(const v1::Evaluation& evaluation, absl::string_view candidate,
                                  absl::string_view metric, absl::string_view slice = "all");

}  // namespace maitre
