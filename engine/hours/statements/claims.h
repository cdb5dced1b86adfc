// Sums up a restaurant's statements: for each day and topic, what most of its recent reviews say.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "engine/hours/statements/statement.h"

namespace maitre {

struct Claim {
  // In the order in which claims are applied, so that a later one has the last word.
  enum Topic : uint8_t {
    kPartOfDay,
    kOpeningTime,
    kClosingTime,
    kAllHours,
    kOpenDay,
    kClosedDay,
    kTopics
  };

  Topic topic = kPartOfDay;
  int day = 0;          // From 0 for Monday.
  Statement statement;  // With no days or change, and never loose.

  // Of the reviews that agree:
  int reviews = 0;
  int loose = 0;               // Those that only imply it.
  bool names_day = false;      // Whether any is about this day, and not about a usual one.
  bool change = false;         // Whether any tells of it as a change.
  uint32_t reviews_since = 0;  // The restaurant's reviews since the oldest of them.

  // The weight of the reviews that disagree, over that of those that agree. From 0 up.
  float opposition = 0;
};

// A review counts once for each day and topic. Where reviews disagree, a newer one outranks older
// ones, and so does one that tells of a change. Visits make no claim. The result is in the order of
// topics.
std::vector<Claim> ClaimsOf(absl::Span<const Remark> remarks);

}  // namespace maitre
