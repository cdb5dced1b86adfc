#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/hours/closures/signs.h"
#include "maitre/state.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// From this chance on, an answer claims no confidence in its week, and a recommendation does not
// take the restaurant to be open.
inline constexpr float kLikelyClosed = 0.5;

inline bool HasLikelyClosed(const v1::PredictHoursResponse& answer) {
  return answer.closed_for_good_probability() >= kLikelyClosed;
}

// A listing's suspicion (see Suspicion), raised by the chance that the restaurant has closed for
// good. A chance no higher than many open restaurants have changes nothing.
float RaiseSuspicion(float suspicion, float closed_probability);

struct ClosureExample {
  const v1::Business* business;  // Its `closed_for_good` is the label.
  ClosureSigns signs;
};

// Whether there are enough restaurants of both kinds to learn from.
bool CanLearnClosures(size_t closed, size_t all);

// The chance that a restaurant has closed for good. A ridge scores its terms. A logistic regression
// then weighs that score, the reviews that report a closure, and how long it has had no review.
//
// Until it is fitted, it goes by the reports alone, with fixed weights.
class ClosureModel {
 public:
  // Changes nothing unless CanLearnClosures.
  void Fit(absl::Span<const ClosureExample> examples);

  // A training restaurant is scored by a ridge that has not seen it. Returns nullopt if there is
  // nothing to go by: no review or, for a model that is not fitted, no report.
  std::optional<float> Probability(absl::string_view business_id, const ClosureSigns& signs) const;

  bool fitted() const { return !ridges_.empty(); }
  bool TrainedOn(absl::string_view business_id) const;

  void Transfer(sdk::State& state) {
    state(ridges_, trained_on_, today_, usual_silence_, weights_);
  }

 private:
  static constexpr size_t kFolds = 4;
  using PerFold = std::array<float, kFolds>;

  enum Feature {
    kConstant,
    kScore,
    kReviews,
    kReports,
    kShortReports,
    kLastWord,
    kSilentMonths,
    kMissingReviews,
    kFeatureCount,
  };
  using Features = std::array<float, kFeatureCount>;
  using Silence = std::array<float, 2>;

  // The weights with no data, and the prior with some. A lone short report gives 94%, and one among
  // 50 undated reviews gives 22%.
  static constexpr Features kPrior = {-3, 0, 0, 0.5, 1, 4.75, 0, 0};

  void FitRidges(absl::Span<const ClosureExample> examples);
  void FitSilence(absl::Span<const ClosureExample> examples);
  void FitWeights(absl::Span<const ClosureExample> examples);

  PerFold Scores(const ClosureSigns& signs) const;
  Silence SilenceOf(const ClosureSigns::Dates& dates, uint32_t review_count) const;
  Features FeaturesOf(absl::string_view business_id, const ClosureSigns& signs) const;

  std::vector<PerFold> ridges_;       // By column: its weight in the ridge that lacks each fold.
  std::vector<uint64_t> trained_on_;  // Sorted hashes of ids.
  int32_t today_ = 0;                 // About the day of the newest training review.
  Silence usual_silence_ = {};        // What a restaurant with no dates is taken to have.
  Features weights_ = kPrior;
};

}  // namespace maitre
