#include "engine/taste/training/negative_sampler.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

constexpr uint32_t kEverywhere = 0;
constexpr size_t kMostAnchors = 12;
constexpr double kNeighbourhoodDegrees = 0.05;

}  // namespace

std::vector<NegativeSampler::Regions> NegativeSampler::RegionsOf(
    const Snapshot& snapshot, absl::Span<const uint32_t> restaurants) {
  absl::flat_hash_map<std::string, uint32_t> numbers;
  const auto number = [&](const auto&... parts) {
    return numbers.try_emplace(absl::StrCat(parts...), numbers.size() + 1).first->second;
  };
  std::vector<Regions> regions;
  for (const uint32_t position : restaurants) {
    const v1::Business& place = snapshot.businesses()[position];
    const uint32_t neighbourhood =
        place.has_latitude() && place.has_longitude()
            ? number("square ", std::floor(place.latitude() / kNeighbourhoodDegrees), " ",
                     std::floor(place.longitude() / kNeighbourhoodDegrees))
            : number("postal code ", place.postal_code());
    regions.push_back({neighbourhood, number("city ", place.city(), ", ", place.state()),
                       number("state ", place.state()), kEverywhere});
  }
  return regions;
}

NegativeSampler::NegativeSampler(absl::Span<const Regions> regions,
                                 absl::Span<const MaitreActivity> activities)
    : regions_(regions) {
  for (uint32_t restaurant = 0; restaurant < regions.size(); ++restaurant) {
    for (const uint32_t region : regions[restaurant]) {
      if (region >= members_.size()) members_.resize(region + 1);
      if (activities.empty() || activities[restaurant].total > 0)
        members_[region].push_back(restaurant);
    }
  }
}

std::vector<uint32_t> NegativeSampler::Anchors(absl::Span<const MaitreAction> history) {
  std::vector<uint32_t> all;
  for (const MaitreAction& action : history) {
    if (action.weight > 0) all.push_back(action.restaurant);
  }
  std::vector<uint32_t> anchors(std::min(all.size(), kMostAnchors));
  for (size_t i = 0; i < anchors.size(); ++i) anchors[i] = all[i * all.size() / anchors.size()];
  return anchors;
}

uint32_t NegativeSampler::Draw(absl::Span<const uint32_t> anchors, uint64_t random) const {
  uint32_t region = kEverywhere;
  if (!anchors.empty()) {
    const Regions& around = regions_[anchors[sdk::Combine(random, 0) % anchors.size()]];
    region = around[sdk::Combine(random, 1) % around.size()];
  }
  return members_[region][random % members_[region].size()];
}

float NegativeSampler::ChanceOf(absl::Span<const uint32_t> anchors, uint32_t restaurant) const {
  if (anchors.empty()) return 1.0F / members_[kEverywhere].size();
  const Regions& own = regions_[restaurant];
  float sum = 0;
  for (size_t level = 0; level < own.size(); ++level) {
    int sharing = 0;
    for (const uint32_t anchor : anchors) sharing += regions_[anchor][level] == own[level];
    if (sharing > 0) sum += 1.0F * sharing / members_[own[level]].size();
  }
  return sum / (anchors.size() * own.size());
}

}  // namespace maitre
