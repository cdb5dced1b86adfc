#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/decoding/day_hours.h"
#include "maitre/state.h"

namespace maitre {

// Times of day are compared by their half hour. Slot 2h is h o'clock exactly, and slot 2h + 1 has
// every other time that the hourly labels round to h, of which h:30 is by far the commonest.
inline constexpr int kSlots = 2 * Week::kHoursPerDay;
constexpr int SlotOf(int minute) {
  return 2 * ((minute + 29) / 60 % Week::kHoursPerDay) + (minute % 60 != 0);
}

// The listed hours of the training restaurants, counted overall and by chain, place and category.
//
// Each query takes `own`: the position in training of the restaurant that is asked about, if it has
// one. Its listing is then left out, so that it cannot vouch for itself.
class TrainingListings {
 public:
  using Own = std::optional<uint32_t>;

  // For each day, a position in days(), or kNoDay if the day is unknown or too rare to be there.
  using Listing = std::array<uint16_t, Week::kDays>;
  static constexpr uint16_t kNoDay = UINT16_MAX;

  // For each DayEnd and slot: how many days have that time, divided by seven.
  using SlotCounts = std::array<std::array<float, kSlots>, 2>;

  // Ways in which two restaurants can be so close that they often have the very same hours.
  enum Relation {
    kChain,  // Their names start with the same words.
    kName,
    kBlock,  // They are in one small square of the map, such as that of a mall or an airport.
    kRelations,
  };

  struct Relative {
    const Listing* listing;
    bool same_state;
  };

  void Fit(absl::Span<const v1::Business* const> businesses);

  // The commonest distinct days, in order. The first is the closed day.
  absl::Span<const DayHours> days() const { return days_; }
  const Listing& listing(uint32_t restaurant) const { return listings_[restaurant]; }

  // How many restaurants list each of days() on each day of the week, as 7 x days().size().
  std::vector<float> DayCounts(Own own) const;

  SlotCounts Everywhere(Own own) const { return InGroup(kEverywhere, own); }
  SlotCounts InCityOf(const v1::Business& business, Own own) const;
  std::vector<SlotCounts> InCategoriesOf(const v1::Business& business, Own own) const;

  // Gives a sample, if they are very many.
  std::vector<Relative> RelativesOf(const v1::Business& business, Relation relation, Own own) const;

  // Adds `weight` times a listing's times to the counts.
  void Count(const Listing& listing, float weight, SlotCounts& counts) const;

  // Among restaurants that are open on both days: for each number of slots, from 0 to kSlots - 1
  // and round the clock, the log of the share whose time is that much later on day `to`.
  const std::array<float, kSlots>& LogShareOfShifts(DayEnd end, int from, int to) const {
    return shifts_[end][from][to];
  }

  void Transfer(sdk::State& state) {
    state(days_, listings_, day_counts_, groups_, shifts_);
    for (std::vector<Member>& members : members_) state(members);
  }

 private:
  static constexpr uint64_t kEverywhere = 0;

  struct Group {
    uint64_t key = 0;
    std::vector<uint32_t> members;  // In order.
    SlotCounts counts = {};

    void Transfer(sdk::State& state) { state(key, members, counts); }
  };

  // The first two fields are hashes.
  struct Member {
    uint64_t family;
    uint32_t state;
    uint32_t restaurant;
  };

  void ChooseDays(absl::Span<const v1::Business* const> businesses,
                  absl::Span<const WeekHours> weeks);
  void FormGroups(absl::Span<const v1::Business* const> businesses);
  void CountShifts(absl::Span<const WeekHours> weeks);
  SlotCounts InGroup(uint64_t key, Own own) const;

  std::vector<DayHours> days_;
  std::vector<Listing> listings_;
  std::vector<float> day_counts_;
  std::vector<Group> groups_;                            // Sorted by key.
  std::array<std::vector<Member>, kRelations> members_;  // Each is sorted by family.
  std::array<std::array<std::array<std::array<float, kSlots>, Week::kDays>, Week::kDays>, 2>
      shifts_ = {};
};

}  // namespace maitre
