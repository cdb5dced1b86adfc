#include "engine/hours/decoding/training_listings.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "maitre/hash.h"
#include "maitre/names.h"

namespace maitre {
namespace {

// The time that an answer takes grows with this. Yelp's 3,307 training listings have 466 days.
constexpr size_t kMaxDays = 512;
constexpr size_t kMaxRelatives = 200;
// Two words did better than one, and than whole names, by cross-validation on Yelp's restaurants.
constexpr size_t kChainWords = 2;
// The side of a block, which is about 200 m. It was chosen in the same way.
constexpr double kBlockDegrees = 0.002;
// Added to the count of every shift between two days, so that none is impossible.
constexpr float kShiftPrior = 0.2;

uint64_t HashOfName(const std::string& name) { return sdk::Hash(sdk::NormalName(name)); }

// A hash that the restaurants with this relation share.
std::optional<uint64_t> FamilyOf(const v1::Business& business,
                                 TrainingListings::Relation relation) {
  if (relation == TrainingListings::kBlock) {
    if (!business.has_latitude() || !business.has_longitude()) return std::nullopt;
    return sdk::Combine(std::llround(business.latitude() / kBlockDegrees),
                        std::llround(business.longitude() / kBlockDegrees));
  }
  const std::string name = sdk::NormalName(business.name());
  if (name.empty()) return std::nullopt;
  if (relation == TrainingListings::kName) return sdk::Hash(name);
  return sdk::Hash(sdk::FirstWords(name, kChainWords));
}

std::optional<uint64_t> CityKey(const v1::Business& business) {
  if (business.city().empty() && business.state().empty()) return std::nullopt;
  return sdk::Combine(HashOfName(business.city()), HashOfName(business.state()));
}

std::vector<uint64_t> CategoryKeys(const v1::Business& business) {
  std::vector<uint64_t> keys;
  for (const std::string& category : business.categories()) keys.push_back(HashOfName(category));
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace

void TrainingListings::Fit(absl::Span<const v1::Business* const> businesses) {
  std::vector<WeekHours> weeks;
  for (const v1::Business* business : businesses) weeks.push_back(ListedDays(*business));
  ChooseDays(businesses, weeks);
  day_counts_.assign(Week::kDays * days_.size(), 0);
  for (const WeekHours& week : weeks) {
    Listing& listing = listings_.emplace_back();
    for (int day = 0; day < Week::kDays; ++day) {
      const auto found = week[day] ? std::ranges::lower_bound(days_, *week[day]) : days_.end();
      listing[day] = found != days_.end() && *found == week[day] ? found - days_.begin() : kNoDay;
      if (listing[day] != kNoDay) ++day_counts_[day * days_.size() + listing[day]];
    }
  }
  FormGroups(businesses);
  CountShifts(weeks);
}

// A listing counts for more in a state that has few, or a new region's days would be left out.
void TrainingListings::ChooseDays(absl::Span<const v1::Business* const> businesses,
                                  absl::Span<const WeekHours> weeks) {
  absl::flat_hash_map<std::string, int> in_state;
  for (const v1::Business* business : businesses) ++in_state[business->state()];
  std::map<DayHours, double> weights = {{DayHours(), INFINITY}};
  for (size_t i = 0; i < weeks.size(); ++i) {
    const double weight = 1 / std::sqrt(in_state[businesses[i]->state()]);
    for (const std::optional<DayHours>& day : weeks[i]) {
      if (day) weights[*day] += weight;
    }
  }
  for (const auto& [day, weight] : weights) days_.push_back(day);
  std::ranges::stable_sort(days_, std::greater(),
                           [&](const DayHours& day) { return weights[day]; });
  days_.resize(std::min(days_.size(), kMaxDays));
  std::ranges::sort(days_);
}

void TrainingListings::FormGroups(absl::Span<const v1::Business* const> businesses) {
  std::map<uint64_t, Group> groups;
  for (uint32_t i = 0; i < businesses.size(); ++i) {
    const v1::Business& business = *businesses[i];
    std::vector<uint64_t> keys = CategoryKeys(business);
    keys.push_back(kEverywhere);
    if (const auto city = CityKey(business)) keys.push_back(*city);
    for (const uint64_t key : keys) {
      Group& group = groups[key];
      group.key = key;
      group.members.push_back(i);
      Count(listings_[i], 1, group.counts);
    }
    const auto state = static_cast<uint32_t>(HashOfName(business.state()));
    for (const Relation relation : {kChain, kName, kBlock}) {
      if (const auto family = FamilyOf(business, relation))
        members_[relation].push_back({*family, state, i});
    }
  }
  for (auto& [key, group] : groups) groups_.push_back(std::move(group));
  for (std::vector<Member>& members : members_)
    std::ranges::stable_sort(members, {}, &Member::family);
}

void TrainingListings::CountShifts(absl::Span<const WeekHours> weeks) {
  for (const DayEnd end : {kOpening, kClosing}) {
    for (int pair = 0; pair < Week::kDays * Week::kDays; ++pair) {
      const int from = pair / Week::kDays;
      const int to = pair % Week::kDays;
      std::array<float, kSlots>& counts = shifts_[end][from][to];
      counts.fill(kShiftPrior);
      for (const WeekHours& week : weeks) {
        if (!week[from] || !week[to] || week[from]->closed() || week[to]->closed()) continue;
        ++counts[(SlotOf(week[to]->time(end)) - SlotOf(week[from]->time(end)) + kSlots) % kSlots];
      }
      const float total = std::reduce(counts.begin(), counts.end());
      for (float& count : counts) count = std::log(count / total);
    }
  }
}

void TrainingListings::Count(const Listing& listing, float weight, SlotCounts& counts) const {
  for (const uint16_t day : listing) {
    if (day == kNoDay || days_[day].closed()) continue;
    for (const DayEnd end : {kOpening, kClosing}) {
      float& count = counts[end][SlotOf(days_[day].time(end))];
      count = std::max(0.0F, count + weight / Week::kDays);
    }
  }
}

std::vector<float> TrainingListings::DayCounts(Own own) const {
  std::vector<float> counts = day_counts_;
  for (int day = 0; own && day < Week::kDays; ++day) {
    if (listings_[*own][day] != kNoDay) --counts[day * days_.size() + listings_[*own][day]];
  }
  return counts;
}

TrainingListings::SlotCounts TrainingListings::InGroup(uint64_t key, Own own) const {
  const auto group = std::ranges::lower_bound(groups_, key, {}, &Group::key);
  if (group == groups_.end() || group->key != key) return {};
  SlotCounts counts = group->counts;
  if (own && std::ranges::binary_search(group->members, *own)) Count(listings_[*own], -1, counts);
  return counts;
}

TrainingListings::SlotCounts TrainingListings::InCityOf(const v1::Business& business,
                                                        Own own) const {
  const std::optional<uint64_t> city = CityKey(business);
  return city ? InGroup(*city, own) : SlotCounts{};
}

std::vector<TrainingListings::SlotCounts> TrainingListings::InCategoriesOf(
    const v1::Business& business, Own own) const {
  std::vector<SlotCounts> counts;
  for (const uint64_t key : CategoryKeys(business)) counts.push_back(InGroup(key, own));
  return counts;
}

std::vector<TrainingListings::Relative> TrainingListings::RelativesOf(const v1::Business& business,
                                                                      Relation relation,
                                                                      Own own) const {
  std::vector<Relative> relatives;
  const std::optional<uint64_t> family = FamilyOf(business, relation);
  if (!family) return relatives;
  const auto members = std::ranges::equal_range(members_[relation], *family, {}, &Member::family);
  const auto state = static_cast<uint32_t>(HashOfName(business.state()));
  const size_t count = std::min(members.size(), kMaxRelatives);
  for (size_t i = 0; i < count; ++i) {
    const Member& member = members.begin()[i * members.size() / count];
    if (member.restaurant != own)
      relatives.push_back({&listings_[member.restaurant], member.state == state});
  }
  return relatives;
}

}  // namespace maitre
