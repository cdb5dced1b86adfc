#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace maitre {

// Turns dates into ages, by the data's own clock and never the wall's, so that the same data always
// gives the same answers. "Today" is the newest day in the data.
//
// A day with very few actions moves the clock forward by less than a day. So one review dated in
// the far future ages nothing, and neither do a few new ones after years of silence. They count as
// today's.
class Calendar {
 public:
  // Days count from 1970. Later ones than this, which is in 2149, count as this one.
  static constexpr uint32_t kLastDay = UINT16_MAX;

  // The total weight of the actions on each day. Day 0 holds those with no date.
  class Counts {
   public:
    // A negative weight exactly undoes the adding of the same positive one.
    void Add(uint32_t day, float weight);

   private:
    friend class Calendar;
    std::vector<uint32_t> by_day_ = {0};  // In fixed point, so that sums are exact.
  };

  Calendar() = default;
  explicit Calendar(const Counts& counts);

  // The age in days. Day 0, which stands for no date, has the median age.
  uint32_t AgeOf(uint32_t day) const { return day < ages_.size() ? ages_[day] : 0; }
  uint32_t oldest_age() const { return oldest_age_; }

  // Whether both calendars give the same age to every day that has an action in `counts`.
  bool AgreesWith(const Calendar& other, const Counts& counts) const;

 private:
  std::vector<uint16_t> ages_;  // By day.
  uint32_t oldest_age_ = 0;
};

// Finds where to cut data by time, given the number of records on each day. Returns the day from
// which on lies most nearly this share of the records. Records with no date, on day 0, do not
// count. Returns nothing unless at least two days have records.
std::optional<uint32_t> DayThatHides(double share, const std::vector<uint32_t>& by_day);

}  // namespace maitre
