// Finds what English sentences say about opening hours, such as "closed on Monday". The built-in
// features count these statements, and the server quotes the sentences that make them as evidence.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "maitre/abi.h"
#include "maitre/hash.h"
#include "maitre/vocabulary.h"

namespace maitre::sdk::time_phrases {

// A restaurant's day starts at this hour. Earlier hours belong to the evening before.
inline constexpr int kDayStart = 5;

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

// Statements are numbered. Each constant is the first of a range that has one statement for each
// hour, day or period: kClosesAt + 21 means "closes at 9pm".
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

// The token for an hour of the day, such as "9pm".
inline std::string ClockName(int hour) {
  return std::to_string((hour + 11) % 12 + 1) + (hour < 12 ? "am" : "pm");
}

namespace detail {

using Words = std::span<const Sense>;

// The number of words on each side of an anchor that can change its meaning.
inline constexpr size_t kReach = 4;

struct Dictionary {
  Vocabulary stems;
  std::vector<Sense> senses = {{}};  // That of any other stem, and then that of each column.
};

inline Dictionary TimeDictionary() {
  Dictionary dictionary;
  const auto add = [&](Sense::Role role, int value, std::initializer_list<std::string> stems) {
    for (const std::string& stem : stems) {
      dictionary.stems.Add(Hash(stem), stem);
      dictionary.senses.resize(dictionary.stems.size() + 1, {role, static_cast<uint8_t>(value)});
    }
  };
  add(Sense::kNegation, 0,
      {"not", "no", "never", "isnt", "arent", "wasnt", "werent", "dont", "doesnt", "didnt",
       "wish"});
  add(Sense::kOnly, 0, {"onli"});
  add(Sense::kAt, 0, {"at", "from", "around", "by", "befor"});
  add(Sense::kUntil, 0, {"until", "past"});
  add(Sense::kTo, 0, {"to"});
  add(Sense::kOpen, 0, {"open"});
  add(Sense::kClose, 0, {"close"});
  add(Sense::kAllDay, 0, {"24hour"});
  for (int hour = 0; hour < 24; ++hour) add(Sense::kClock, hour, {ClockName(hour)});
  for (int hour = 1; hour <= 12; ++hour) {
    add(Sense::kNumber, hour % 12, {std::to_string(hour)});
    add(Sense::kHalfClock, hour % 12, {std::to_string(hour) + "oclock"});
  }
  int day = 0;
  for (const char* stem :
       {"mondai", "tuesdai", "wednesdai", "thursdai", "fridai", "saturdai", "sundai"}) {
    add(Sense::kDays, 1 << day++, {stem});
  }
  add(Sense::kDays, 0b0011111, {"weekdai"});
  add(Sense::kDays, 0b1100000, {"weekend"});
  int period = 0;
  for (const char* stem : {"breakfast", "brunch", "lunch", "dinner", "morn", "afternoon", "evening",
                           "night", "late", "earli"}) {
    add(Sense::kPeriod, period++, {stem});
  }
  return dictionary;
}

inline bool Has(Words words, Sense::Role role) {
  return std::ranges::find(words, role, &Sense::role) != words.end();
}

inline void AddDays(int first, Sense days, std::vector<int>& found) {
  for (int day = 0; day < 7; ++day) {
    if ((days.value >> day & 1) != 0) found.push_back(first + day);
  }
}

// "opens at 11", "open until 2am", "doesn't open until 5", "closes by 9:30".
inline std::optional<int> StatedTime(bool says_close, bool negated, Words after) {
  for (size_t i = 1; i < after.size(); ++i) {
    const Sense time = after[i];
    const bool bare = time.role == Sense::kNumber || time.role == Sense::kHalfClock;
    if (!bare && time.role != Sense::kClock) continue;
    const Sense::Role lead = after[i - 1].role;
    if (lead != Sense::kAt && lead != Sense::kUntil) return std::nullopt;
    const bool closes = says_close != (lead == Sense::kUntil && !negated);
    // Restaurants close at 1 at night and at 9 in the evening; they open at 7 in the morning and
    // at 5 in the afternoon.
    const bool morning = closes ? time.value <= 2 : time.value >= 6;
    const int hour = bare && !morning ? time.value + 12 : time.value;
    return (closes ? statement::kClosesAt : statement::kOpensAt) + hour;
  }
  return std::nullopt;
}

inline void ReadOpenOrClose(bool says_close, Words before, Words after, std::vector<int>& found) {
  if (after.empty()) return;
  const bool negated = Has(before, Sense::kNegation);
  if (const std::optional<int> time = StatedTime(says_close, negated, after))
    found.push_back(*time);

  const bool closed = says_close != negated;
  const bool only = Has(before, Sense::kOnly) || Has(after, Sense::kOnly);
  // "Close to" is a place, and "closes at 3 on Sunday" or "early on Sunday" is no closed day.
  const Sense next = after.front();
  const bool whole_day = next.role != Sense::kTo && next.role != Sense::kAt &&
                         !(next.role == Sense::kPeriod && next.value == kEarly);
  for (const Sense word : after) {
    if (word.role == Sense::kDays && whole_day) {
      AddDays(closed ? statement::kClosedOn : statement::kOpenOn, word, found);
    } else if (word.role == Sense::kPeriod) {
      found.push_back(word.value + (only     ? statement::kOnlyFor
                                    : closed ? statement::kClosedFor
                                             : statement::kOpenFor));
    }
  }
}

// "Sunday brunch", "dinner on Friday", or a bare "on Tuesday".
inline void ReadDays(Sense days, Words before, Words after, std::vector<int>& found) {
  if (Has(before, Sense::kClose)) return;
  AddDays(statement::kVisitOn, days, found);
  for (const Words side : {before.last(std::min<size_t>(before.size(), 2)),
                           after.first(std::min<size_t>(after.size(), 3))}) {
    for (const Sense word : side) {
      if (word.role == Sense::kPeriod) AddDays(statement::kPeriodOn + 7 * word.value, days, found);
    }
  }
}

}  // namespace detail

// The sense of each word of a corpus, by its id.
inline std::vector<Sense> SensesOf(const MaitreCorpus& corpus) {
  static const detail::Dictionary dictionary = detail::TimeDictionary();
  std::vector<Sense> senses(corpus.word_count);
  for (size_t word = 0; word < senses.size(); ++word)
    senses[word] = dictionary.senses[dictionary.stems.ColumnOf(corpus.words[word].stem_hash) + 1];
  return senses;
}

// Appends the statements of one sentence, given the sense of each of its words.
inline void FindStatements(std::span<const Sense> sentence, std::vector<int>& found) {
  for (size_t at = 0; at < sentence.size(); ++at) {
    const Sense word = sentence[at];
    if (!word.is_anchor()) continue;
    const auto before = sentence.first(at).last(std::min(at, detail::kReach));
    const auto after = sentence.subspan(at + 1, std::min(sentence.size() - at - 1, detail::kReach));
    if (word.role == Sense::kAllDay) {
      found.push_back(statement::kAlwaysOpen);
    } else if (word.role == Sense::kOpen || word.role == Sense::kClose) {
      detail::ReadOpenOrClose(word.role == Sense::kClose, before, after, found);
    } else if (word.role == Sense::kDays) {
      detail::ReadDays(word, before, after, found);
    } else if (word.role == Sense::kClock && !detail::Has(before, Sense::kOpen) &&
               !detail::Has(before, Sense::kClose)) {
      found.push_back(statement::kVisitAt + word.value);
    }
  }
}

}  // namespace maitre::sdk::time_phrases
