#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "maitre/abi.h"

namespace maitre {

// Samples negatives: restaurants that a person did not choose, which a ranker learns to tell from
// the one that they did. A restaurant in another city is too easy to teach it much, so most come
// from around the person's own restaurants. The chance of each draw is known, so the ranker can
// correct for this.
class NegativeSampler {
 public:
  // A restaurant's neighbourhood, city and state, and the whole catalogue, each as a number.
  using Regions = std::array<uint32_t, 4>;

  // Returns the regions of the restaurants at these positions in snapshot.businesses().
  static std::vector<Regions> RegionsOf(const Snapshot& snapshot,
                                        absl::Span<const uint32_t> restaurants);

  // If there are `activities`, only restaurants with some are drawn. It borrows `regions`.
  NegativeSampler(absl::Span<const Regions> regions, absl::Span<const MaitreActivity> activities);

  // Picks up to 12 of a person's restaurants, which draws are then made around.
  static std::vector<uint32_t> Anchors(absl::Span<const MaitreAction> history);

  // Draws a restaurant from a region of one of the anchors. `random` is a random number. With no
  // anchors, every restaurant is as likely.
  uint32_t Draw(absl::Span<const uint32_t> anchors, uint64_t random) const;
  float ChanceOf(absl::Span<const uint32_t> anchors, uint32_t restaurant) const;

 private:
  absl::Span<const Regions> regions_;
  std::vector<std::vector<uint32_t>> members_;  // The restaurants in each region.
};

}  // namespace maitre
