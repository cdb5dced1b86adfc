// What a sentence of a review states about opening hours.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/hours/decoding/day_hours.h"

namespace maitre {

// A set of days, with a bit for each from Monday.
using DaySet = uint8_t;
inline constexpr DaySet kEveryDay = 0b1111111;
inline constexpr DaySet kWeekdays = 0b0011111;
inline constexpr DaySet kWeekend = 0b1100000;

// One fact. A sentence may state several.
struct Statement {
  enum Kind : uint8_t {
    kClosed,        // "Closed on Mondays."
    kOpen,          // "Open seven days."
    kOpensAt,       // The day's first opening is at `minute`.
    kClosesAt,      // The day's last closing is at `minute`.
    kAllHours,      // "Open 24 hours."
    kOpenDuring,    // Open at some time from `minute` up to `end`: "open for lunch".
    kClosedDuring,  // Closed for all of that time: "closed between 3 and 5".
    kClosedForGood,
    kReopened,
  };

  // How directly the sentence says it.
  enum Grade : uint8_t {
    kFirm,
    kLoose,    // It is implied, hedged or seen once: "I wish they were open on Sundays".
    kPartial,  // It is about a part of the restaurant: "the kitchen closes at 9".
    kVisit,    // Someone was there then, on one of `days`: "we came at 1am".
  };

  bool operator==(const Statement&) const = default;

  Kind kind = kClosed;
  Grade grade = kFirm;
  DaySet days = 0;  // None if the sentence names none. It is then about a usual day.
  // In the minutes of DayHours, so 2am is 26 * 60 as a closing.
  int minute = 0;
  int end = 0;
  // Where am or pm is not said and both are plausible, the less likely reading of `minute`.
  std::optional<int> other_minute;
  // Whether the sentence says that this does not hold: "no longer open until 2am". Only for
  // kOpensAt, kClosesAt and kAllHours; the other kinds have opposites.
  bool denied = false;
  // Whether it is told as a change, with "now" or "no longer". It then outranks what is undated.
  bool change = false;
};

// A statement, with where and when it was made.
struct Remark {
  Statement statement;
  uint32_t review = 0;      // A position in MaitreCorpus.reviews.
  uint32_t record = 0;      // The same review's position among its restaurant's in the snapshot.
  uint32_t first_byte = 0;  // Of the sentence in that review.
  uint32_t bytes = 0;
  std::optional<int64_t> unix_seconds;
  // How many of the restaurant's reviews are not older, this one included. All, if it has no date.
  uint32_t reviews_since = 1;
};

// A short form for tests and logs, such as "closes 21:30 Mo,Tu" or "closed Su (loose)".
std::string ToString(const Statement& statement);

// Whether a statement is true of a day that has these hours, with times right within `tolerance`
// minutes. It is nullopt if such a day has no bearing on it: a closed day has none on a closing
// time, and a restaurant may stay open after its kitchen has closed.
std::optional<bool> Holds(const Statement& statement, const DayHours& hours, int tolerance);

}  // namespace maitre
