// The form of the tables that tell the reader of statements what each language's words mean. The
// rules are the same for all languages, so to add a language is to add a table.
#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace maitre::statements {

// What a phrase does in a sentence. Where a comment says what the value is, the table gives one.
enum class Role : uint8_t {
  kWord,    // In no table. Such words keep a verb and a time apart.
  kFiller,  // Changes nothing: "on", "usually".
  kIdiom,   // Looks as if it were about hours, and is not: "open mic". It counts as a kWord.

  // Verbs, and nouns and adjectives that stand for them. The value has the bits of `form`.
  kOpen,
  kClose,
  kHours,  // Says that what follows are the opening hours: "hours are", "they serve".
  kVisit,

  // Days and times.
  kDays,        // The value is a DaySet, with the bits of `day_form`.
  kSameDay,     // "that day"
  kPeriod,      // The value is a Period.
  kAllHours,    // "24/7"
  kNumber,      // The value is the number.
  kNamedTime,   // The value is minutes after midnight.
  kBeforeHour,  // "half past": the value is the minutes to add to the hour that follows.
  kAfterHour,   // "y media": the same for the hour before.
  kHalfOfDay,   // The value is 0 for am, and 1 for pm.
  kOClock,      // The value is 1 if it marks the 24-hour clock.
  kUnit,        // Shows that the number before it is no time: "minutes", "stars".
  kTime,        // A time or a range of times, made from the roles above. It is in no table.

  // Words that lead to a time, or join days and times.
  kAt,
  kAtOrTo,  // Both, as the Spanish "a" is.
  kAbout,
  kFrom,
  kUntil,
  kTo,
  kAfter,
  kBefore,
  kBetween,
  kExcept,

  // Words that change what a verb says.
  kBe,  // The value is 1 in the past.
  kHave,
  kNot,      // The value has the bits of `not_form`.
  kHalfNot,  // The French "ne", which the next two complete.
  kAnyMore,  // After a negation, it tells of a change.
  kOnlyAfterNot,
  kNoLonger,
  kOnly,
  kNow,
  kStill,
  kFormerly,
  kWish,      // What follows is not so.
  kShould,    // The same, but only for its own verb.
  kIf,        // With a verb in the past it is a wish, and otherwise what follows is unknown.
  kUnsure,    // What follows is unknown: "I wonder", "they plan to".
  kWill,      // The value is 1 if it includes a pronoun, as "they'll" does.
  kHedge,     // "I think", "the sign says"
  kWhy,       // The question takes what follows for granted.
  kOnce,      // After a verb, it is about one date: "today", "in March".
  kOccasion,  // Usual hours do not apply: "Christmas", "a private party".
  kForGood,

  // Subjects.
  kPronoun,     // "they", which is this restaurant unless another has just been named.
                // The value is 1 if it includes a verb, as "it's" does.
  kThisPlace,   // "the restaurant", "the owners"
  kPart,        // "the kitchen", whose hours are within the restaurant's.
  kOtherThing,  // "happy hour", "the patio", "most places"
  kOtherPlace,  // "next door", to which a pronoun may refer later.
  kAnother,     // Makes a kThisPlace soon after it a kOtherPlace: "another", "their sister".
  kUnlike,      // A pronoun does not refer to the place that follows.
  kSpeaker,     // The value is 1 for "we" and "you", which may also mean the staff.
  kThe,
  kThis,

  // Ends of clauses.
  kAnd,
  kOr,
  kComma,
  kDash,
  kBut,
  kWhich,
  kWhen,
  kBreak,  // Any other conjunction, a bracket or a full stop.
  kQuestionMark,
};

namespace form {
inline constexpr int kPast = 1;       // It may be in the past: "closed".
inline constexpr int kAmbiguous = 2;  // It has other senses, as in "open table".
inline constexpr int kNoun = 4;       // Its time may come first: "a 9pm closing time".
inline constexpr int kWeak = 8;  // It counts only right beside its time or day: "they start at 7".
inline constexpr int kOfDays = 16;      // It is only said of days: "dark on Mondays".
inline constexpr int kOfTimes = 32;     // It is only said of times: "they wrap up at 9".
inline constexpr int kLast = 64;        // It counts only at the end of a clause: the German "zu".
inline constexpr int kFinal = 128;      // With no day or time, it means for good: "shut down".
inline constexpr int kAgain = 256;      // "reopened"
inline constexpr int kOfKitchen = 512;  // "last orders"
inline constexpr int kNear = 1024;      // It also means "nearby".
}  // namespace form

namespace day_form {
inline constexpr int kHabit = 128;  // Every such day: "Mondays".
inline constexpr int kShort = 256;  // An abbreviation that is also a word: "sat".
}  // namespace day_form

namespace not_form {
inline constexpr int kPast = 1;
inline constexpr int kNever = 2;
inline constexpr int kFar = 4;  // It reaches past a subject, as "don't think" does.
}  // namespace not_form

enum Period : uint8_t {
  kBreakfast,
  kBrunch,
  kLunch,
  kDinner,
  kMorning,
  kAfternoon,
  kEvening,
  kNight,
  kLateNight,
  kLate,
  kEarly,
  kPeriods,
};

// Some phrases with one meaning. Commas part the phrases, spaces their words, and bars the choices
// for one word: "lock|locks up, shut" is three phrases. They are in lower case, with no
// apostrophes. The longest phrase wins, and of two that are equal the first.
struct Phrases {
  Role role;
  int value;
  absl::string_view text;
};

struct Language {
  absl::Span<const Phrases> phrases;
  // A sentence with one of these words, which spaces part, is read even if it has no day or time.
  absl::string_view enough;
  // Unknown words with this ending are adverbs, and count as kFiller.
  absl::string_view adverb_ending;
  // Whether "not" may follow its verb, and a subject too.
  bool free_order = false;
  // Whether a bare "21" can be a time.
  bool clock_of_24_hours = false;
};

Language English();
Language French();
Language German();
Language Spanish();

}  // namespace maitre::statements
