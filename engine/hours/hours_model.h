#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/hours/decoder.h"
#include "engine/hours/estimator.h"
#include "engine/hours/false_open.h"
#include "engine/hours/familiarity.h"
#include "engine/hours/held_out.h"
#include "engine/hours/known_days.h"
#include "engine/hours/suspicion.h"
#include "engine/hours/usual_minutes.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/audit.pb.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// What a model makes of some restaurants.
struct Forecasts {
  Block probabilities;  // restaurants x 168
  std::vector<Week> weeks;
};

// The share of a week's hours that are wrong, if the probabilities are right.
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

  // By the whole model, which on a training restaurant gives the training error.
  absl::StatusOr<Forecasts> Forecast(const MaitreCorpus& corpus,
                                     absl::Span<const MaitreRow> rows) const;

  // A budget needs cross_fitted().
  Week Decode(absl::Span<const float> probabilities, const MaitreRow& row,
              std::optional<float> false_open_budget) const;

  // One answer for each of snapshot.businesses(), complete but for its provenance. An answer does
  // not depend on which other businesses are asked about with it. A training restaurant gets
  // its held-out probabilities, if there are any.
  absl::StatusOr<std::vector<v1::PredictHoursResponse>> Predict(
      const Snapshot& snapshot, const v1::HoursOptions& options = {},
      const KnownDays& known = {}) const;

  // A finding for each restaurant that lists hours and is not closed for good, in the snapshot's
  // order. A training restaurant is always judged by its held-out probabilities; with none, the
  // audit is FAILED_PRECONDITION.
  absl::StatusOr<std::vector<v1::AuditFinding>> Audit(const Snapshot& snapshot,
                                                      const v1::HoursOptions& options = {}) const;

  void Transfer(sdk::State& state) {
    state(*estimator_, decoder_, minutes_, base_rates_, held_out_, thresholds_, familiarity_,
          suspicion_);
  }

 private:
  absl::Status Check(const v1::HoursOptions& options) const;

  // Answers for these positions in snapshot.businesses().
  absl::StatusOr<std::vector<v1::PredictHoursResponse>> Answer(
      const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
      const v1::HoursOptions& options, const KnownDays& known) const;

  // Fills in all that follows from an answer's probabilities and basis.
  absl::Status Complete(const MaitreCorpus& corpus, const MaitreRow& row,
                        absl::Span<const Review> reviews, const v1::HoursOptions& options,
                        const KnownDays& known, v1::PredictHoursResponse& answer) const;

  Recipe recipe_;
  std::unique_ptr<Estimator> estimator_;
  Decoder decoder_;
  UsualMinutes minutes_;
  std::vector<float> base_rates_;  // How often each hour is open in training.
  HeldOut held_out_;
  FalseOpenThresholds thresholds_;
  Familiarity familiarity_;
  Suspicion suspicion_;
};

}  // namespace maitre
