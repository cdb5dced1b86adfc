#pragma once

#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/decoding/day_chances.h"
#include "engine/hours/decoding/training_listings.h"
#include "engine/hours/examples.h"
#include "maitre/state.h"

namespace maitre {

// What is given about one restaurant.
struct DayQuestion {
  const v1::Business& business;  // Only its name, categories and place are read.
  absl::Span<const float> probabilities;
  // Its position among the training examples, if it was one. Its own listing is then left out.
  std::optional<uint32_t> own = std::nullopt;
  WeekHours known = {};
};

// Turns 168 hourly probabilities into chances for each day's hours to the minute. The candidates
// are the days that training listings have. Whether a day is closed is a logistic regression, and
// which hours it has otherwise is a conditional logit. Both have only a few dozen weights, on the
// features of day_features.h.
class DayPosterior {
 public:
  // `held_out` has each example's out-of-fold probabilities.
  void Fit(const Examples& examples, const Block& held_out);

  // A known day has all of its chance on the given hours.
  DayChances Chances(const DayQuestion& question) const;

  // The question about a training example in which one of its listed days is given. The day differs
  // from one example to the next, and nothing is given if the listing lacks that day.
  static DayQuestion WithOneDayKnown(const Examples& examples, const Block& held_out, uint32_t i);

  void Transfer(sdk::State& state);

 private:
  std::vector<float> FitWeights(const Examples& examples, const Block& held_out,
                                bool with_known_day) const;

  TrainingListings listings_;
  DayChances blank_;  // Of the listings' days.
  // A known day says so much that everything else needs other weights beside it.
  std::vector<float> weights_;
  std::vector<float> weights_with_known_day_;
};

}  // namespace maitre
