// What English reviews say about time: the words that carry it, and the statements they make.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "maitre/abi.h"

namespace maitre::plugins {

// What a stem means, as far as opening hours go.
struct Sense {
  enum Role : uint8_t {
    kNone,
    kNumber,  // 1 to 12, which may or may not be a time.
    kNegation,
    kOnly,
    kAt,     // Leads to a time: "at", "from", "by".
    kUntil,  // Leads to an end: "until", "past".
    kTo,
    // The roles from here on are anchors: words that are about time wherever they stand.
    kOpen,
    kClose,
    kAllDay,
    kClock,      // "9pm": `value` is the hour, 0 to 23.
    kHalfClock,  // "9:30", with no am or pm: `value` is 0 to 11.
    kDays,       // `value` has a bit for each day, from Monday.
    kPeriod,     // A meal or a part of the day: `value` is a Period.
  };

  Role role = kNone;
  uint8_t value = 0;

  bool is_anchor() const { return role >= kOpen; }
};

enum Period : uint8_t {
  kBreakfast,
  kBrunch,
  kLunch,
  kDinner,
  kMorning,
  kAfternoon,
  kEvening,
  kNight,
  kLate,
  kEarly,
  kPeriods,
};

// The sense of each word of a corpus.
std::vector<Sense> SensesOf(const MaitreCorpus& corpus);

// Statements are numbered. Each constant is the first of a run, with one for each hour, day or
// period.
namespace statement {
inline constexpr int kOpensAt = 0;
inline constexpr int kClosesAt = kOpensAt + 24;
inline constexpr int kVisitAt = kClosesAt + 24;
inline constexpr int kOpenOn = kVisitAt + 24;
inline constexpr int kClosedOn = kOpenOn + 7;
inline constexpr int kVisitOn = kClosedOn + 7;
inline constexpr int kPeriodOn = kVisitOn + 7;  // Seven days for each period.
inline constexpr int kOpenFor = kPeriodOn + 7 * kPeriods;
inline constexpr int kClosedFor = kOpenFor + kPeriods;
inline constexpr int kOnlyFor = kClosedFor + kPeriods;
inline constexpr int kAlwaysOpen = kOnlyFor + kPeriods;
inline constexpr int kCount = kAlwaysOpen + 1;
}  // namespace statement

// Such as "closed on Monday".
std::string StatementName(int number);

// Appends the statements of one sentence, given the sense of each of its words.
void FindStatements(std::span<const Sense> sentence, std::vector<int>& found);

}  // namespace maitre::plugins
