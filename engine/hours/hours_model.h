#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/hours/closures/closure_model.h"
#include "engine/hours/decoding/day_posterior.h"
#include "engine/hours/decoding/decoder.h"
#include "engine/hours/decoding/false_open.h"
#include "engine/hours/decoding/known_days.h"
#include "engine/hours/decoding/usual_minutes.h"
#include "engine/hours/inferred_week.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/hours/regions/regions.h"
#include "engine/hours/reliability/day_calibration.h"
#include "engine/hours/reliability/familiarity.h"
#include "engine/hours/reliability/held_out.h"
#include "engine/hours/reliability/suspicion.h"
#include "engine/hours/statements/trust.h"
#include "engine/pipeline/artifact.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/audit.pb.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// A model's predictions for some restaurants.
struct Forecasts {
  Block probabilities;  // restaurants x 168
  std::vector<InferredWeek> weeks;
  // For each restaurant that is listed as open on Tuesday, its week if that day is given.
  std::vector<std::optional<Week>> given_tuesday;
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

  // Learns the chance of having closed for good. It may run at the same time as Fit.
  void FitClosures(absl::Span<const ClosureExample> examples) { closures_.Fit(examples); }

  // Null for a model of release 0.1.0.
  const ClosureModel* closures() const { return of_first_release() ? nullptr : &closures_; }

  bool TrainedOn(absl::string_view business_id) const { return held_out_.HasId(business_id); }

  // Whether the recipe had several folds, as budgets and audits need.
  bool cross_fitted() const { return held_out_.has_probabilities(); }

  // Whether Predict takes the days of a partly listed week as known, and infers the rest from them.
  bool completes_weeks() const { return has_posterior(); }

  // Answers as Predict does for a restaurant that it has never seen, even for training restaurants.
  // Comparing those with their listings gives the training error.
  absl::StatusOr<Forecasts> Forecast(const Examples& examples) const;

  // Returns one answer for each of snapshot.businesses(), complete except for its provenance. An
  // answer does not depend on the other businesses. A cross-fitted model leaves a training
  // restaurant's own listing out of its answer, except as completes_weeks() says.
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
  // A restaurant to answer for.
  struct Subject {
    const v1::Business& business;
    const MaitreRow& row;
    absl::Span<const Remark> remarks;            // What its reviews state.
    std::optional<uint32_t> own = std::nullopt;  // Its position in training, if it has one.
  };

  bool has_posterior() const { return cross_fitted() && !of_first_release(); }

  // Learns how far statements hold, from out-of-fold chances.
  void FitTrust(const Examples& examples, const Block& held_out);

  // Measures the false-open thresholds and the days' calibration on out-of-fold answers.
  void Calibrate(const Examples& examples, const Block& held_out);

  // The chances of each day's hours, given all the evidence. It updates the probabilities to match.
  DayChances Weigh(const Subject& subject, const WeekHours& known,
                   absl::Span<float> probabilities) const;

  // Turns the 168 probabilities into a week, and updates them with what is known. A budget may be
  // given only if cross_fitted().
  InferredWeek Infer(const Subject& subject, const KnownDays& known,
                     std::optional<float> false_open_budget, absl::Span<float> probabilities) const;

  absl::Status Check(const v1::HoursOptions& options) const;

  // Answers for these positions in snapshot.businesses(). It sets `remarks` to what each one's
  // reviews state.
  absl::StatusOr<std::vector<v1::PredictHoursResponse>> Answer(
      const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
      const v1::HoursOptions& options, absl::FunctionRef<KnownDays(const v1::Business&)> known_of,
      std::vector<std::vector<Remark>>& remarks) const;

  // Fills in the rest of an answer whose probabilities and basis are set.
  absl::Status Complete(const MaitreCorpus& corpus, const Subject& subject,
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
  DayPosterior posterior_;
  Trust trust_;
  ClosureModel closures_;
  std::array<DayCalibration, 2> calibrations_;  // Without a known open day, and with one.
};

}  // namespace maitre
