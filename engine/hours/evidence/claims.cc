#include "engine/hours/evidence/claims.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

namespace maitre {
namespace {

namespace phrases = sdk::time_phrases;
using phrases::kDayStart;
using phrases::Sense;
using Words = std::span<const std::string_view>;

// The weight of each kind of claim, chosen by reading the quotes that they gave for real
// restaurants.
constexpr float kStated = 1;        // "They close at 9pm."
constexpr float kLoose = 0.6;       // "They are open late."
constexpr float kTimedVisit = 0.4;  // "We got there at 7am."
constexpr float kDatedMeal = 0.3;   // "Friday night was busy."
constexpr float kMeal = 0.15;       // "We came for lunch."
constexpr float kDay = 0.1;         // "We came on Tuesday."

// Hours after a day's midnight, from `first` up to `end`.
struct Window {
  int first;
  int end;
};

constexpr Window kWholeDay = {kDayStart, kDayStart + 24};
constexpr std::array<Window, phrases::kPeriods> kPeriodHours = {{{7, 10},
                                                                 {10, 13},
                                                                 {12, 14},
                                                                 {18, 21},
                                                                 {7, 11},
                                                                 {14, 17},
                                                                 {18, 21},
                                                                 {19, 23},
                                                                 {22, 26},
                                                                 {5, 8}}};

// The name of a meal or a day may just be part of a dish, as in "dinner rolls". It is taken as the
// time of a visit only if a word of kVisiting comes somewhere before it, and a word of kLeads right
// before it.
constexpr std::string_view kVisiting[] = {"came",    "come",    "went", "go",    "stopped",
                                          "dropped", "arrived", "ate",  "visit", "visited",
                                          "here",    "there",   "spot", "place", "dined"};
constexpr std::string_view kLeads[] = {"for",    "on",  "a",    "at",    "last", "this",
                                       "during", "one", "late", "early", "quick"};
// These words suggest a visit that has not happened, or a meal that was eaten somewhere else.
constexpr std::string_view kSupposing[] = {
    "will",   "ill",      "would",     "id",    "if",     "hope",     "next", "tomorrow",
    "havent", "leftover", "leftovers", "maybe", "should", "shouldve", "yet",  "back"};
constexpr std::string_view kShutting[] = {"closed", "closes", "closing"};
// "Open" and "close" are about hours only if one of these words, or a day, comes next. Otherwise
// they may mean "open kitchen" or "close to the station".
constexpr std::string_view kWhen[] = {"for",    "on",     "at",      "in",   "until",  "till",
                                      "til",    "during", "between", "only", "pretty", "very",
                                      "really", "so",     "super",   "late", "early"};
// "24 hours" is about the restaurant if the sentence has "open" or one of these words.
constexpr std::string_view kEateries[] = {"diner", "restaurant", "cafe"};

bool Among(Words words, std::string_view word) { return std::ranges::count(words, word) > 0; }

// Checks one sentence against one week.
class SentenceCheck {
 public:
  SentenceCheck(const Week& week, std::span<const Sense> senses, Words words)
      : week_(week), senses_(senses), words_(words) {
    for (const Sense word : senses) {
      if (word.role == Sense::kDays) named_days_ |= word.value;
    }
    for (int day = 0; day < Week::kDays; ++day) {
      if (!HoursIn(kWholeDay, 1U << day, true).empty()) open_days_ |= 1U << day;
    }
    days_ = named_days_ != 0 ? named_days_ : open_days_;
  }

  std::vector<Claim> Claims() && {
    std::vector<int> statements;
    phrases::FindStatements(senses_, statements);
    for (const int statement : statements) ReadStatement(statement);
    if (claims_.empty() && TellsOfVisit()) ReadVisit();
    // Every clock time must fit the week, even one that is in no statement, such as the "3pm" of
    // "open from 11am to 3pm".
    const bool fits = std::ranges::none_of(senses_, [&](Sense word) {
      return word.role == Sense::kClock &&
             HoursIn({InWorkingDay(word.value) - 1, InWorkingDay(word.value) + 1}, days_, true)
                 .empty();
    });
    const bool holds = std::ranges::none_of(claims_, [](auto& each) { return each.hours.empty(); });
    return fits && holds ? std::move(claims_) : std::vector<Claim>();
  }

 private:
  static int InWorkingDay(int hour) { return hour < kDayStart ? hour + 24 : hour; }
  static int At(int day, int hour) { return (24 * day + hour) % Week::kHours; }

  bool Has(Sense::Role role) const { return std::ranges::count(senses_, role, &Sense::role) > 0; }

  // Whether one of the first `count` words is among these.
  bool Says(Words any, size_t count = SIZE_MAX) const {
    return std::ranges::any_of(words_.first(std::min(count, words_.size())),
                               [&](std::string_view word) { return Among(any, word); });
  }

  bool SaysWhenOpenOrShut() const {
    for (size_t i = 1; i < senses_.size(); ++i) {
      const bool verb = senses_[i - 1].role == Sense::kOpen || senses_[i - 1].role == Sense::kClose;
      if (verb && (senses_[i].role == Sense::kDays || Among(kWhen, words_[i]))) return true;
    }
    return false;
  }

  // The hours of the week within `window` on `days` (a bit for each) that are open, or with open =
  // false those that are closed.
  std::vector<int> HoursIn(Window window, unsigned days, bool open) const {
    std::vector<int> hours;
    for (int day = 0; day < Week::kDays; ++day) {
      for (int hour = window.first; (days >> day & 1) != 0 && hour < window.end; ++hour) {
        if (week_.open(At(day, hour)) == open) hours.push_back(At(day, hour));
      }
    }
    return hours;
  }

  // Of the days that the sentence is about, those for which holds(day) is true. If the sentence
  // names no day, they must be at least half of the open days, or else none is returned.
  template <typename Holds>
  unsigned DaysWhen(const Holds& holds) const {
    unsigned days = 0;
    for (int day = 0; day < Week::kDays; ++day) {
      if ((days_ >> day & 1) != 0 && holds(day)) days |= 1U << day;
    }
    return named_days_ != 0 || 2 * std::popcount(days) >= std::popcount(days_) ? days : 0;
  }

  // The hours just before and after `hour`, on the days when the restaurant opens then, or with
  // opens = false closes then.
  std::vector<int> Edge(int hour, bool opens) const {
    const int late = InWorkingDay(hour);
    const unsigned days = DaysWhen([&](int day) {
      return week_.open(At(day, late)) == opens && week_.open(At(day, late - 1)) != opens;
    });
    std::vector<int> hours = HoursIn({late - 1, late}, days, !opens);
    for (const int each : HoursIn({late, late + 1}, days, opens)) hours.push_back(each);
    return hours;
  }

  std::vector<int> Period(int period, bool open) const {
    const Window window = kPeriodHours[period];
    const auto holds = [&](int day) { return HoursIn(window, 1U << day, true).empty() != open; };
    return HoursIn(window, DaysWhen(holds), open);
  }

  // Adds the claim that a statement makes. If the week contradicts it, the claim has no hours.
  void ReadStatement(int number) {
    namespace s = phrases::statement;
    // "Close to the office" says nothing of hours.
    const bool shut = Says(kShutting) || Has(Sense::kOpen);
    if (number < s::kVisitAt) {
      const bool opens = number < s::kClosesAt;
      std::vector<int> hours = Edge(number % 24, opens);
      if (hours.empty() && !Has(Sense::kClock)) hours = Edge((number + 12) % 24, opens);
      claims_.push_back({hours, kStated});
    } else if (s::kOpenOn <= number && number < s::kClosedOn && SaysWhenOpenOrShut()) {
      claims_.push_back({HoursIn(kWholeDay, 1U << (number - s::kOpenOn), true), kDatedMeal});
    } else if (s::kClosedOn <= number && number < s::kVisitOn && shut && !Has(Sense::kPeriod)) {
      const unsigned day = 1U << (number - s::kClosedOn);
      claims_.push_back({HoursIn({11, 21}, day & ~open_days_, false), kStated});
    } else if (s::kOpenFor <= number && number < s::kAlwaysOpen && SaysWhenOpenOrShut()) {
      const int period = (number - s::kOpenFor) % phrases::kPeriods;
      const bool open = number < s::kClosedFor || number >= s::kOnlyFor;
      // "Closes early" is the opposite of "open late".
      if ((open || shut) && !Says(kSupposing)) {
        const bool closes_early = !open && period == phrases::kEarly;
        claims_.push_back({Period(closes_early ? int{phrases::kLate} : period, open), kLoose});
      }
    } else if (number == s::kAlwaysOpen && (Has(Sense::kOpen) || Says(kEateries))) {
      const auto holds = [&](int day) { return HoursIn({0, 24}, 1U << day, false).empty(); };
      const bool denied = Has(Sense::kNegation);
      claims_.push_back({HoursIn({0, 6}, denied ? 0 : DaysWhen(holds), true), kStated});
    }
  }

  bool TellsOfVisit() const {
    return !Says(kSupposing) && !Says(kShutting) && !(Has(Sense::kOpen) && Has(Sense::kNegation));
  }

  void ReadVisit() {
    const bool timed = Has(Sense::kClock);
    for (size_t i = 0; i < senses_.size(); ++i) {
      const Sense word = senses_[i];
      if (word.role == Sense::kNegation) break;
      const Sense::Role before = i > 0 ? senses_[i - 1].role : Sense::kNone;
      const bool led = i > 0 && Among(kLeads, words_[i - 1]);
      const bool visiting = Says(kVisiting, i);
      if (word.role == Sense::kClock && before != Sense::kUntil && before != Sense::kTo) {
        const int hour = InWorkingDay(word.value);
        claims_.push_back({HoursIn({hour, hour + 1}, days_, true), kTimedVisit});
      } else if (word.role == Sense::kPeriod && !timed) {
        const bool late_night = i > 0 && words_[i - 1] == "late" && word.value == phrases::kNight;
        const bool vague = word.value >= phrases::kLate;
        if (vague || !(late_night || before == Sense::kDays || (visiting && led))) continue;
        const Window window = late_night ? kPeriodHours[phrases::kLate] : kPeriodHours[word.value];
        claims_.push_back({HoursIn(window, days_, true), named_days_ != 0 ? kDatedMeal : kMeal});
      } else if (word.role == Sense::kDays && std::has_single_bit(word.value) && visiting && led) {
        claims_.push_back({HoursIn(kWholeDay, word.value, true), kDay});
      }
    }
  }

  const Week& week_;
  std::span<const Sense> senses_;
  Words words_;
  unsigned named_days_ = 0;
  unsigned open_days_ = 0;
  unsigned days_;  // The days that the sentence is about: those it names, or else all open days.
  std::vector<Claim> claims_;
};

}  // namespace

std::vector<Claim> ClaimReader::InSupportOf(const Week& week,
                                            std::span<const uint32_t> tokens) const {
  if (std::ranges::none_of(tokens, [&](uint32_t id) { return senses_[id].is_anchor(); })) return {};
  std::vector<Sense> senses;
  std::vector<std::string_view> words;
  for (const uint32_t id : tokens) {
    senses.push_back(senses_[id]);
    words.emplace_back(corpus_.words[id].text.data, corpus_.words[id].text.size);
  }
  return SentenceCheck(week, senses, words).Claims();
}

}  // namespace maitre
