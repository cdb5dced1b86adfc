#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/hours/decoding/decoder.h"
#include "engine/hours/decoding/false_open.h"
#include "engine/hours/decoding/known_days.h"
#include "engine/hours/decoding/usual_minutes.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/hours/regions/regions.h"
#include "engine/hours/reliability/familiarity.h"
#include "engine/hours/reliability/held_out.h"
#include "engine/hours/reliability/suspicion.h"
#include "engine/pipeline/artifact.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/audit.pb.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// A model's predictions for some restaurants.
struct Forecasts {
  Block probabilities;  // restaurants x 168
  std::vector<Week> weeks;
};

// The expected share of the hours of `week` that are wrong, according to the probabilities.
float ExpectedError(const Week& week, absl::Span<const float> probabilities);

// A model of opening hours. Once fitted or loaded, it is safe to call from many threads.
class HoursModel {
 public:
  // DATA_LOSS if the artifact is damaged; FAILED_PRECONDITION if it needs a plugin or a format
  // that this build lacks. The artifact is not needed afterwards.
  static absl::StatusOr<std::unique_ptr<const HoursModel>> Load(const Registry& registry,
                                                                absl::string_view artifact);

  explicit HoursModel(const Recipe& recipe) : recipe_(recipe), estimator_(Estimator::For(recipe)) {}

  absl::Status Fit(const Examples& examples, const Job& job);

  bool TrainedOn(absl::string_view business_id) const { return held_out_.HasId(business_id); }

  // Whether the recipe had several folds, as budgets and audits need.
  bool cross_fitted() const { return held_out_.has_probabilities(); }

  // Predicts with the full model, even for training restaurants. Comparing those with their
  // listings gives the training error.
  absl::StatusOr<Forecasts> Forecast(const MaitreCorpus& corpus,
                                     absl::Span<const MaitreRow> rows) const;

  // Turns probabilities into a week. A budget may be given only if cross_fitted().
  Week Decode(absl::Span<const float> probabilities, const MaitreRow& row,
              std::optional<float> false_open_budget) const;

  // Returns one answer for each of snapshot.businesses(), complete except for its provenance. An
  // answer does not depend on the other businesses. A training restaurant is answered from its
  // out-of-fold probabilities, if the model has them.
  absl::StatusOr<std::vector<v1::PredictHoursResponse>> Predict(
      const Snapshot& snapshot, const v1::HoursOptions& options = {},
      const KnownDays& known = {}) const;

  // Returns a finding for each restaurant that lists hours and is not closed for good, in the
  // snapshot's order. A training restaurant must be judged by its out-of-fold probabilities, so the
  // result is FAILED_PRECONDITION if the model has none.
  absl::StatusOr<std::vector<v1::AuditFinding>> Audit(const Snapshot& snapshot,
                                                      const v1::HoursOptions& options = {}) const;

  void Transfer(sdk::State& state);

 private:
  absl::Status Check(const v1::HoursOptions& options) const;

  // Answers for these positions in snapshot.businesses().
  absl::StatusOr<std::vector<v1::PredictHoursResponse>> Answer(
      const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
      const v1::HoursOptions& options, const KnownDays& known) const;

  // Fills in the rest of an answer whose probabilities and basis are set.
  absl::Status Complete(const MaitreCorpus& corpus, const MaitreRow& row,
                        absl::Span<const Review> reviews, const v1::HoursOptions& options,
                        const KnownDays& known, v1::PredictHoursResponse& answer) const;

  // Whether it was loaded from an artifact of release 0.1.0, and so lacks the parts added since.
  bool of_first_release() const { return format_ == kOldestArtifactFormat; }

  int format_ = kArtifactFormat;
  Recipe recipe_;
  std::unique_ptr<Estimator> estimator_;
  Decoder decoder_;
  UsualMinutes minutes_;
  std::vector<float> base_rates_;  // How often each hour is open in training.
  HeldOut held_out_;
  FalseOpenThresholds thresholds_;
  Familiarity familiarity_;
  Suspicion suspicion_;
  Regions regions_;
};

}  // namespace maitre
