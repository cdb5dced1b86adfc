#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "maitre/abi.h"

namespace maitre {

// Draws the restaurants that a ranker learns to tell a person's choice from. One in another city is
// too easy to teach it much, so most come from around the person's own restaurants. The chance of
// each is known, which lets the ranker correct for that.
class NegativeSampler {
 public:
  // A restaurant's neighbourhood, city and state, and the whole catalogue, each as a number.
  using Regions = std::array<uint32_t, 4>;

  // For these positions in snapshot.businesses().
  static std::vector<Regions> RegionsOf(const Snapshot& snapshot,
                                        absl::Span<const uint32_t> restaurants);

  // If there are `activities`, only restaurants with some are drawn. It borrows `regions`.
  NegativeSampler(absl::Span<const Regions> regions, absl::Span<const MaitreActivity> activities);

  // The few of a person's restaurants that draws are made around.
  static std::vector<uint32_t> Anchors(absl::Span<const MaitreAction> history);

  // `lot` is a random number. With no anchors, every restaurant is as likely.
  uint32_t Draw(absl::Span<const uint32_t> anchors, uint64_t lot) const;
  float ChanceOf(absl::Span<const uint32_t> anchors, uint32_t restaurant) const;

 private:
  absl::Span<const Regions> regions_;
  std::vector<std::vector<uint32_t>> members_;  // Of each region.
};

}  // namespace maitre
