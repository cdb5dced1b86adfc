#include "engine/sample/prose.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

namespace maitre::sample {
namespace {

constexpr absl::string_view kDayNames[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                           "Friday", "Saturday", "Sunday"};

// These two lists have a pattern for each number of stars, from one to five.
constexpr absl::string_view kVerdicts[] = {
    "[awful|inedible|terrible|a disaster|disgusting]", "[bland|disappointing|greasy|stale|soggy]",
    "[okay|decent|average|fine|passable]", "[good|tasty|fresh|satisfying|lovely]",
    "[amazing|superb|perfect|delicious|outstanding]"};
constexpr absl::string_view kClosingSentences[] = {
    "[Never again|Avoid this place|The staff were rude|What a waste of money].",
    "[I expected better|Service was slow|Not worth the trip|I doubt we will return].",
    "[Nothing special|It does the job|Some hits and some misses|I might give it another try].",
    "[We will be back|Friendly service|Worth a visit|I liked it].",
    "[A new favorite|Highly recommended|I love this place|The staff are wonderful]!"};

constexpr absl::string_view kFiller[] = {
    "[Parking|Finding a table|Getting here] took [a minute|a while|no time].",
    "[A friend|My sister|A neighbor|My boss] [told me about|suggested|picked] this [place|spot].",
    "It is [next to|across from|behind] the [bank|library|station|car wash|park].",
    "The walls are [painted green|bare brick|covered in photos|freshly painted].",
    "This was [my first|our second|my third] [visit|time here].",
    "They take [cards|cash only|orders by phone].",
    "There is a little café-style patio [out back|in front].",
    "I had spent the [morning|afternoon|evening|weekend] [running errands|at work|on the road].",
};

// A time as people write it: "2am", "9:30 pm", "noon".
std::string TimeInWords(int minutes, Random& random) {
  const int hour = minutes / 60 % 24;
  const int minute = minutes % 60;
  if (minute == 0 && hour % 12 == 0) return hour == 0 ? "midnight" : "noon";
  return absl::StrCat((hour + 11) % 12 + 1, minute == 0 ? "" : absl::StrFormat(":%02d", minute),
                      random.Chance(0.3) ? " " : "", hour < 12 ? "am" : "pm");
}

absl::string_view MealAt(int minutes) {
  const int hour = minutes / 60 % 24;
  if (hour < 5 || hour >= 22) return "[a late night bite|a nightcap|food after the show]";
  if (hour < 10) return "[breakfast|an early breakfast|morning coffee]";
  if (hour < 11) return "[brunch|a late breakfast]";
  if (hour < 14) return "[lunch|a quick lunch|the lunch special]";
  if (hour < 17) return "[an afternoon snack|a late lunch|happy hour]";
  return "[dinner|supper|an evening meal]";
}

// The next two functions return patterns for Expand.

std::string Visit(const Schedule& schedule, Random& random) {
  int day = random.Below(Week::kDays);
  while (schedule[day].empty()) day = random.Below(Week::kDays);
  const Shift& shift = random.Pick(schedule[day]);
  const int minutes = random.Between(shift.opens, shift.closes - 1) / 30 * 30;
  std::string sentence =
      absl::StrCat("[We came|I stopped in|Went|Dropped by] for ", MealAt(minutes));
  if (random.Chance(0.3)) absl::StrAppend(&sentence, " on [a |]", kDayNames[day]);
  if (random.Chance(0.25))
    absl::StrAppend(&sentence, " [at|around] ", TimeInWords(minutes, random));
  return sentence + ".";
}

std::string RemarkOnHours(const Schedule& schedule, Random& random) {
  const int day = random.Below(Week::kDays);
  const std::vector<Shift>& shifts = schedule[day];
  if (shifts.empty()) {
    return absl::StrCat("[Note that they are|Sadly it is|They are] closed on ", kDayNames[day],
                        "s.");
  }
  if (shifts[0].closes - shifts[0].opens == 24 * 60) {
    return "[They are open 24 hours|It never closes|Open 24/7].";
  }
  if (shifts.size() > 1 && random.Chance(0.4)) {
    return "They [close|shut|take a break] between lunch and dinner.";
  }
  if (random.Chance(0.4)) {
    return absl::StrCat("[They open at|Doors open at|It does not open until] ",
                        TimeInWords(shifts.front().opens, random), ".");
  }
  return absl::StrCat("[They are open until|They close at|The kitchen is open till] ",
                      TimeInWords(shifts.back().closes, random), ".");
}

// An index into kVerdicts. People do not always write as they rate.
int Mood(int stars, Random& random) {
  return std::clamp(stars - 1 + (random.Chance(0.3) ? random.Between(-1, 1) : 0), 0, 4);
}

}  // namespace

std::string Expand(absl::string_view pattern, Random& random) {
  std::string text;
  for (size_t open; (open = pattern.find('[')) != pattern.npos;) {
    const size_t close = pattern.find(']', open);
    absl::string_view choices = pattern.substr(open + 1, close - open - 1);
    const int count = 1 + static_cast<int>(std::count(choices.begin(), choices.end(), '|'));
    for (int skip = random.Below(count); skip > 0; --skip) {
      choices.remove_prefix(choices.find('|') + 1);
    }
    absl::StrAppend(&text, pattern.substr(0, open), choices.substr(0, choices.find('|')));
    pattern.remove_prefix(close + 1);
  }
  absl::StrAppend(&text, pattern);
  return text;
}

std::string MadeUpWord(int number) {
  constexpr absl::string_view kConsonants = "bdgklmnprtvz";
  constexpr absl::string_view kVowels = "aiou";
  std::string word;
  for (size_t rest = number; rest > 0 || word.size() < 6;) {
    for (const absl::string_view letters : {kConsonants, kVowels}) {
      word += letters[rest % letters.size()];
      rest /= letters.size();
    }
  }
  return word;
}

std::string WriteReview(const Place& place, int stars, int vocabulary_octaves, Random& random) {
  std::vector<std::string> sentences;
  const auto say = [&](absl::string_view pattern) { sentences.push_back(Expand(pattern, random)); };

  say(absl::Substitute("[I thought|We found|Everyone thought] the $0 $1.",
                       kCuisines[place.cuisine].dish, kVerdicts[Mood(stars, random)]));
  if (random.Chance(0.5)) say(Visit(place.schedule, random));
  if (random.Chance(0.12)) say(RemarkOnHours(place.schedule, random));
  if (random.Chance(0.3)) {
    say(random.Chance(0.75) ? kKinds[place.kind].hint : random.Pick(kKinds).hint);
  }
  for (int trait = 0; trait < kTraitCount; ++trait) {
    if (!random.Chance(0.2)) continue;
    const bool mistaken = random.Chance(0.1);
    say(place.traits[trait] != mistaken ? kTraits[trait].present : kTraits[trait].absent);
  }
  for (int count = random.Below(3); count > 0; --count) say(random.Pick(kFiller));
  if (random.Chance(0.6)) {
    say(absl::StrCat("[Ask about|Someone ordered|The menu also lists] the ",
                     MadeUpWord(random.Zipf(vocabulary_octaves)), "."));
  }
  for (int last = static_cast<int>(sentences.size()) - 1; last > 0; --last) {
    std::swap(sentences[last], sentences[random.Below(last + 1)]);
  }
  if (random.Chance(0.7)) say(kClosingSentences[Mood(stars, random)]);
  return absl::StrJoin(sentences, " ");
}

}  // namespace maitre::sample
