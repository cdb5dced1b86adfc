#pragma once

#include <array>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/hours/decoding/day_chances.h"
#include "engine/hours/statements/claims.h"
#include "maitre/state.h"

namespace maitre {

// What one restaurant's reviews claim.
struct Stated {
  Stated() = default;
  Stated(absl::Span<const Remark> remarks, uint32_t reviews)
      : claims(ClaimsOf(remarks)), review_count(reviews) {}

  std::vector<Claim> claims;
  uint32_t review_count = 0;
};

// How far what reviews claim holds. For each topic, a logistic regression gives the chance that a
// claim is true, from how many reviews agree, what share of all they are, how many disagree, and
// the chance that the model gave it before. The weights start from a prior, which is all that there
// is before Fit, and stay near it where few restaurants have claims.
class Trust {
 public:
  static constexpr size_t kFeatures = 9;
  using Weights = std::array<float, kFeatures>;

  Trust();

  // `listed` and `chances` are called, from many threads, for each restaurant that has a claim. The
  // chances must come from a model that did not see that restaurant's listing.
  void Fit(absl::Span<const Stated> restaurants, absl::FunctionRef<WeekHours(size_t)> listed,
           absl::FunctionRef<DayChances(size_t)> chances);

  // Moves chances to the hours that bear the claims out, and adds such hours if they are missing.
  // Each day's chances must sum to 1, and will again.
  void Reweigh(const Stated& stated, DayChances& chances) const;

  // How surprising the claims are if the listing is right, in nats. It is 0 if none contradicts it.
  float Surprise(const Stated& stated, const WeekHours& listed) const;

  void Transfer(sdk::State& state) { state(weights_); }

 private:
  float ChanceOf(const Claim& claim, uint32_t review_count, float before) const;

  std::array<Weights, Claim::kTopics> weights_;
};

}  // namespace maitre
