#include "plugins/features/time_language.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/str_cat.h"
#include "maitre/hash.h"
#include "maitre/vocabulary.h"

namespace maitre::plugins {
namespace {

using Words = std::span<const Sense>;

constexpr std::array<const char*, 7> kDayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                  "Friday", "Saturday", "Sunday"};
constexpr std::array<const char*, kPeriods> kPeriodNames = {
    "breakfast", "brunch",  "lunch", "dinner", "morning",
    "afternoon", "evening", "night", "late",   "early"};

// How many words on each side of an anchor bear on it.
constexpr size_t kReach = 4;

std::string ClockName(int hour) {
  return absl::StrCat((hour + 11) % 12 + 1, hour < 12 ? "am" : "pm");
}

struct Dictionary {
  sdk::Vocabulary stems;
  std::vector<Sense> senses = {{}};  // Of any other stem, and then of each column.
};

Dictionary TimeDictionary() {
  Dictionary dictionary;
  const auto add = [&](Sense::Role role, int value, std::initializer_list<std::string> stems) {
    for (const std::string& stem : stems) {
      dictionary.stems.Add(sdk::Hash(stem), stem);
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
    add(Sense::kNumber, hour % 12, {absl::StrCat(hour)});
    add(Sense::kHalfClock, hour % 12, {absl::StrCat(hour, "oclock")});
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

bool Has(Words words, Sense::Role role) {
  return std::ranges::find(words, role, &Sense::role) != words.end();
}

void AddDays(int first, Sense days, std::vector<int>& found) {
  for (int day = 0; day < 7; ++day) {
    if ((days.value >> day & 1) != 0) found.push_back(first + day);
  }
}

// "opens at 11", "open until 2am", "doesn't open until 5", "closes by 9:30".
std::optional<int> StatedTime(bool says_close, bool negated, Words after) {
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

void ReadOpenOrClose(bool says_close, Words before, Words after, std::vector<int>& found) {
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
void ReadDays(Sense days, Words before, Words after, std::vector<int>& found) {
  if (Has(before, Sense::kClose)) return;
  AddDays(statement::kVisitOn, days, found);
  for (const Words side : {before.last(std::min<size_t>(before.size(), 2)),
                           after.first(std::min<size_t>(after.size(), 3))}) {
    for (const Sense word : side) {
      if (word.role == Sense::kPeriod) AddDays(statement::kPeriodOn + 7 * word.value, days, found);
    }
  }
}

}  // namespace

std::vector<Sense> SensesOf(const MaitreCorpus& corpus) {
  static const Dictionary dictionary = TimeDictionary();
  std::vector<Sense> senses(corpus.word_count);
  for (size_t word = 0; word < senses.size(); ++word)
    senses[word] = dictionary.senses[dictionary.stems.ColumnOf(corpus.words[word].stem_hash) + 1];
  return senses;
}

std::string StatementName(int number) {
  namespace s = statement;
  if (number < s::kOpenOn) {
    constexpr const char* kVerbs[] = {"opens at ", "closes at ", "visit at "};
    return kVerbs[number / 24] + ClockName(number % 24);
  }
  if (number < s::kOpenFor) {
    constexpr const char* kStates[] = {"open", "closed", "visit"};
    const int run = (number - s::kOpenOn) / 7;
    return absl::StrCat(run < 3 ? kStates[run] : kPeriodNames[run - 3], " on ",
                        kDayNames[(number - s::kOpenOn) % 7]);
  }
  if (number < s::kAlwaysOpen) {
    constexpr const char* kStates[] = {"open: ", "closed: ", "only: "};
    return absl::StrCat(kStates[(number - s::kOpenFor) / kPeriods],
                        kPeriodNames[(number - s::kOpenFor) % kPeriods]);
  }
  return "open 24 hours";
}

void FindStatements(Words sentence, std::vector<int>& found) {
  for (size_t at = 0; at < sentence.size(); ++at) {
    const Sense word = sentence[at];
    if (!word.is_anchor()) continue;
    const Words before = sentence.first(at).last(std::min(at, kReach));
    const Words after = sentence.subspan(at + 1, std::min(sentence.size() - at - 1, kReach));
    if (word.role == Sense::kAllDay) {
      found.push_back(statement::kAlwaysOpen);
    } else if (word.role == Sense::kOpen || word.role == Sense::kClose) {
      ReadOpenOrClose(word.role == Sense::kClose, before, after, found);
    } else if (word.role == Sense::kDays) {
      ReadDays(word, before, after, found);
    } else if (word.role == Sense::kClock && !Has(before, Sense::kOpen) &&
               !Has(before, Sense::kClose)) {
      found.push_back(statement::kVisitAt + word.value);
    }
  }
}

}  // namespace maitre::plugins
