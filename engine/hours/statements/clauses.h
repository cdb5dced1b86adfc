// The fourth step of reading a sentence: from terms to clauses, each of which has at most one verb,
// with the days, times and modifiers that are in its scope.
#pragma once

#include <vector>

#include "absl/strings/string_view.h"
#include "engine/hours/statements/statement.h"
#include "engine/hours/statements/terms.h"

namespace maitre::statements {

enum class Subject : uint8_t {
  kUnsaid,
  kPronoun,
  kRestaurant,
  kUncertain,  // "We", or a name where the restaurant's own is unknown.
  kPart,
  kOtherThing,
  kOtherPlace,
  kWriter,
};

// What the words around a verb make of it.
struct Mood {
  bool negated = false;
  bool never = false;
  bool wished = false;   // The opposite is so.
  bool unknown = false;  // It is asked, supposed, or true of one occasion.
  bool future = false;
  bool hedged = false;
  bool former = false;
  bool change = false;
  bool past = false;
  bool state = false;  // With "is" or "has": "it is closed", as against "it closed".
  bool still = false;
  bool for_good = false;
};

struct Clause {
  bool has_form(int bits) const { return (form & bits) != 0; }
  bool says_hours() const { return verb != Role::kWord && verb != Role::kVisit; }
  bool says_when() const { return days != 0 || excepted != 0 || time || periods != 0 || all_hours; }

  absl::Span<const Term> terms;
  Role opener = Role::kBreak;  // What parts it from the clause before.
  int unknown_words = 0;

  Role verb = Role::kWord;  // kWord if it has none.
  int form = 0;
  bool inherited = false;  // Whether the verb is that of an earlier clause.
  Subject subject = Subject::kUnsaid;
  Mood mood;
  bool goes_elsewhere = false;  // "We meant to eat at Rosa's", where that is another place.
  bool only = false;
  bool relative_to_verb = false;  // "Before they close" tells of a moment, and not of a day.

  DaySet days = 0;
  DaySet excepted = 0;
  bool habit = false;
  bool span = false;
  bool days_first = false;  // Whether they come before the verb.
  bool borrowed =
      false;  // Whether they are those of a visit: "we came on Monday, but it was shut".
  const Term* time = nullptr;
  Role lead = Role::kWord;  // The time's.
  int periods = 0;          // A bit for each Period.
  bool all_hours = false;
};

// The sentence's terms must have been grouped, and must outlive the result. `name` is the
// restaurant's, or empty. It tells "Rosa's is closed on Mondays" from a remark on another place.
std::vector<Clause> FindClauses(const Sentence& sentence, absl::string_view name);

// Gives each clause what it leaves to its neighbours: the verb in "open until 9, and 11 on
// Fridays", the day in "on Sundays, they close at 3", and the subject that a pronoun stands for.
void LinkClauses(std::vector<Clause>& clauses);

}  // namespace maitre::statements
