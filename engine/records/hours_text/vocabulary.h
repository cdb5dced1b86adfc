// The words in which hours are written, for each language.
#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/records/week.h"

namespace maitre::hours_text {

using Days = std::bitset<Week::kDays>;  // From Monday.

enum class Kind : uint8_t {
  kEnd,
  kOtherWord,  // One that the vocabulary lacks.
  kFiller,     // "on". It gives no token.
  kFrom,       // It gives no token, but marks the next.

  kDay,       // Its value is from 0 for Monday.
  kDayGroup,  // "daily" or "weekends". Its value has the bits of Days.
  kHoliday,   // "PH".
  kExcept,
  kMonth,  // Its value is from 0 for January.
  kEaster,
  kSeason,  // "summer", whose months depend on the place.
  kWeek,
  kDayUnit,  // As in "PH -1 day".

  kNumber,
  kClock,  // Hours with minutes.
  kAm,
  kPm,
  kNoon,
  kMidnight,
  kHourUnit,  // "h" or "Uhr".
  kSunEvent,  // "sunset".
  kLate,
  kAllDay,
  kMeal,

  kOpen,
  kClosed,
  kUnknown,
  kNull,  // "None", as programs write a missing value.

  kComment,
  kHolidayName,   // What Google puts in brackets after a day.
  kMightDiffer,   // Google's note that it shows the usual hours on a holiday.
  kHolidayHours,  // Google's note that it shows other hours.

  kTo,
  kAnd,
  kPlus,
  kComma,
  kColon,
  kSlash,
  kSemicolon,
  kLineBreak,
  kFallback,  // "||".
  kLeftRound,
  kRightRound,
  kLeftSquare,
  kRightSquare,
};

class Vocabulary {
 public:
  struct Match {
    Kind kind = Kind::kOtherWord;
    int value = 0;
    size_t size = 0;  // In bytes. It is 0 if nothing matched.
  };

  // Adds phrases that have "|" between them. One that is already there keeps its meaning.
  void Add(absl::string_view phrases, Kind kind, int value = 0);

  // The longest phrase with which folded text begins.
  Match Find(absl::string_view folded) const;

  // The pieces of all its phrases.
  const absl::flat_hash_set<std::string>& pieces() const { return pieces_; }

 private:
  struct Entry {
    Kind kind = Kind::kOtherWord;
    int value = 0;
    bool begins_longer = false;
  };

  void AddFolded(absl::string_view phrase, Kind kind, int value);

  // By the pieces of a phrase or of its beginning, with nothing between them.
  absl::flat_hash_map<std::string, Entry> entries_;
  absl::flat_hash_set<std::string> pieces_;
};

// English, with the keywords of OpenStreetMap.
const Vocabulary& English();

// The other languages that have any of these pieces in a phrase, always in the same order. They are
// loaded on the first call, which English text never makes.
std::vector<const Vocabulary*> LanguagesWith(absl::Span<const absl::string_view> pieces);

}  // namespace maitre::hours_text
