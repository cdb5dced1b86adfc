#include "engine/text/clock_words.h"

#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace maitre {
namespace {

bool AtWordEnd(absl::string_view rest) {
  return rest.empty() || !absl::ascii_isalnum(rest.front());
}

// If `rest` starts with one of the endings, in any letter case, and a word ends there, removes that
// ending and returns true.
bool TakeEnding(absl::string_view& rest, std::initializer_list<absl::string_view> endings) {
  for (const absl::string_view ending : endings) {
    if (absl::StartsWithIgnoreCase(rest, ending) && AtWordEnd(rest.substr(ending.size()))) {
      rest.remove_prefix(ending.size());
      return true;
    }
  }
  return false;
}

bool TakeMinutes(absl::string_view& rest) {
  if (rest.size() < 3 || (rest[0] != ':' && rest[0] != '.') || rest[1] < '0' || rest[1] > '5' ||
      !absl::ascii_isdigit(rest[2])) {
    return false;
  }
  rest.remove_prefix(3);
  return true;
}

// Reads the rest of a time whose hour has been read, and returns its token. Returns "" if it is not
// a time.
std::string TakeTime(int hour, absl::string_view& rest) {
  if (hour == 24) {
    const bool spaced = absl::ConsumePrefix(&rest, " ") || absl::ConsumePrefix(&rest, "-");
    const bool all_day = TakeEnding(rest, {"hours", "hour", "hrs", "hr", "/7", "x7"}) ||
                         (spaced && TakeEnding(rest, {"7"}));
    return all_day ? "24hour" : "";
  }
  const bool colon = absl::StartsWith(rest, ":");
  const bool minutes = TakeMinutes(rest);
  const bool roughly = absl::ConsumePrefix(&rest, "ish");
  const bool twelve_hour = 1 <= hour && hour <= 12;

  absl::string_view suffix = absl::StripPrefix(rest, " ");
  if (twelve_hour &&
      TakeEnding(suffix, {"am", "pm", "a.m", "p.m", "o'clock", "o’clock", "oclock", "o clock"})) {
    const char first = absl::ascii_tolower(absl::StripPrefix(rest, " ").front());
    // The last dot of "p.m." ends no sentence when a lower-case word follows.
    const bool runs_on =
        suffix.size() > 2 && absl::StartsWith(suffix, ". ") && absl::ascii_islower(suffix[2]);
    rest = suffix.substr(runs_on ? 1 : 0);
    return absl::StrCat(hour, first == 'a' ? "am" : first == 'p' ? "pm" : "oclock");
  }
  if (!AtWordEnd(rest) || hour > 24) return "";
  if (twelve_hour)
    return (colon && minutes) || (roughly && !minutes) ? absl::StrCat(hour, "oclock") : "";
  if (!colon || !minutes) return "";
  return hour == 0 ? "12am" : absl::StrCat(hour - 12, "pm");
}

// Like TakeTime, for a time that is marked as one of the 24-hour clock.
std::string TakeForeignTime(int hour, absl::string_view& rest) {
  if (hour == 24 && TakeEnding(rest, {"h/24", "/24", "h", " h", " horas", " heures", " stunden"}))
    return "24hour";
  const bool minutes_follow = rest.size() >= 3 && absl::ascii_tolower(rest[0]) == 'h' &&
                              '0' <= rest[1] && rest[1] <= '5' && absl::ascii_isdigit(rest[2]) &&
                              AtWordEnd(rest.substr(3));
  if (minutes_follow) {
    rest.remove_prefix(3);
  } else {
    TakeMinutes(rest);
    if (!TakeEnding(rest, {"h", " h", "uhr", " uhr", " heures", " horas"})) return "";
  }
  if (hour > 24) return "";
  // A small number may be a length of time, as in "2h d'attente", or an hour of the afternoon.
  if (1 <= hour && hour <= 6) return absl::StrCat(hour, "oclock");
  return absl::StrCat((hour + 11) % 12 + 1, hour % 24 < 12 ? "am" : "pm");
}

// Reads the hour at text[at], and leaves the rest to `take`.
size_t ReadTime(absl::string_view text, size_t at, std::string& word,
                std::string (*take)(int hour, absl::string_view& rest)) {
  const char before = at > 0 ? text[at - 1] : ' ';
  const bool within_number =
      (before == '.' || before == ':') && at > 1 && absl::ascii_isdigit(text[at - 2]);
  if (before == '$' || within_number) return at;
  absl::string_view rest = text.substr(at);
  int hour = 0;
  for (int digits = 0; digits < 2 && !rest.empty() && absl::ascii_isdigit(rest.front()); ++digits) {
    hour = 10 * hour + (rest.front() - '0');
    rest.remove_prefix(1);
  }
  word = take(hour, rest);
  return word.empty() ? at : text.size() - rest.size();
}

}  // namespace

size_t ReadClockWord(absl::string_view text, size_t at, std::string& word) {
  return ReadTime(text, at, word, TakeTime);
}

size_t ReadForeignClockWord(absl::string_view text, size_t at, std::string& word) {
  return ReadTime(text, at, word, TakeForeignTime);
}

}  // namespace maitre
