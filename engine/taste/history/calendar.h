#pragma once

#include <cstdint>
#include <vector>

namespace maitre {

// Turns dates into ages, by the data's own clock and never the wall's, so that the same data always
// gives the same answers. "Today" is the newest day in the data.
//
// Time passes only as fast as the number of actions bears out. So one review dated in the far
// future ages nothing, and neither do a few new ones after years of silence. They count as today's.
class Calendar {
 public:
  // Days count from 1970. Later ones than this, which is in 2149, count as this one.
  static constexpr uint32_t kLastDay = UINT16_MAX;

  // How many actions there are on each day. Day 0 holds those with no date.
  class Counts {
   public:
    void Add(uint32_t day, int count);

   private:
    friend class Calendar;
    std::vector<uint32_t> by_day_ = {0};
  };

  Calendar() = default;
  explicit Calendar(const Counts& counts);

  // In days. With no date, it is the median age.
  uint32_t AgeOf(uint32_t day) const { return day < ages_.size() ? ages_[day] : 0; }
  uint32_t oldest_age() const { return oldest_age_; }

  // Whether all that has an action in `counts` is as old here as in `other`.
  bool AgreesWith(const Calendar& other, const Counts& counts) const;

 private:
  std::vector<uint16_t> ages_;  // By day.
  uint32_t oldest_age_ = 0;
};

}  // namespace maitre
