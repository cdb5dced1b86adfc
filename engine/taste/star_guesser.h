#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"
#include "engine/records/snapshot.h"
#include "engine/text/tokeniser_version.h"

namespace maitre {

// Guesses the stars of a review from its text, so that a review with no stars can count as a
// rating. Both methods read the reviews of `restaurants`, which are positions in
// snapshot.businesses(). `hidden` is empty, or has a flag for each review that is set to leave it
// out.
class StarGuesser {
 public:
  StarGuesser(const Pipeline& pipeline, TokeniserVersion tokeniser);

  // Learns from reviews with both text and stars. With too few, it will make no guesses.
  absl::Status Fit(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                   const std::vector<bool>& hidden, const Job& job);

  // Returns stars for each of snapshot.reviews(), with 0 where no guess is needed. The result is
  // empty if there are no guesses.
  absl::StatusOr<std::vector<float>> Guess(const Snapshot& snapshot,
                                           absl::Span<const uint32_t> restaurants,
                                           const std::vector<bool>& hidden, const Job& job) const;

  void Transfer(sdk::State& state);

 private:
  TokeniserVersion tokeniser_;
  Features features_;
  Features::Selection inputs_;
  Classifier classifier_;
  // The mean stars of likes and of the rest. Zero until fitted.
  float liked_stars_ = 0;
  float other_stars_ = 0;
};

}  // namespace maitre
