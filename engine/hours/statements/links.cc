// LinkClauses, which clauses.h declares.
#include <algorithm>
#include <bit>

#include "engine/hours/statements/clauses.h"
#include "engine/hours/statements/groups.h"

namespace maitre::statements {
namespace {

using enum Role;
using Clauses = std::vector<Clause>;

bool Has(const Clause& clause, Role role) {
  return std::ranges::count(clause.terms, role, &Term::role) > 0;
}

bool IsOther(Subject subject) {
  return subject == Subject::kOtherThing || subject == Subject::kOtherPlace;
}

// Whether a clause is little more than days and times.
bool IsBare(const Clause& clause) {
  return clause.verb == kWord && clause.subject <= Subject::kPronoun &&
         clause.unknown_words <= (clause.time != nullptr && clause.days != 0);
}

bool IsOnlyDays(const Clause& clause) {
  return IsBare(clause) && clause.days != 0 && !clause.time && !clause.all_hours &&
         !clause.mood.negated && !clause.only;
}

// Whether it says "closed" or "not open".
bool SaysShut(const Clause& clause) {
  return clause.says_hours() && (clause.verb == kClose) != clause.mood.negated;
}

void CopyDays(const Clause& from, Clause& to) {
  to.days = from.days;
  to.habit = from.habit;
  to.span = from.span;
  to.days_first = from.days_first;
}

// "We tried next door, but it was closed", and "the patio is nice but closed on Mondays".
void CarrySubjects(Clauses& clauses) {
  for (size_t i = 1; i < clauses.size(); ++i) {
    const Clause& before = clauses[i - 1];
    Clause& clause = clauses[i];
    if (clause.opener == kAnd && clause.subject == Subject::kUnsaid && before.mood.wished)
      clause.mood.wished = true;
    if (Has(before, kUnlike) || clause.subject > Subject::kPronoun) continue;
    const bool named = Has(before, kOtherPlace) && !before.says_hours() && !Has(before, kPronoun) &&
                       !Has(before, kThis) && !Has(before, kBe);
    if (named || (before.goes_elsewhere && clause.opener == kBut)) {
      clause.subject = Subject::kOtherPlace;
    } else if (clause.subject == Subject::kUnsaid && IsAny(clause.opener, {kAnd, kBut}) &&
               clause.says_hours() && before.subject != Subject::kWriter &&
               (before.says_hours() || Has(clause, kBe) || clause.has_form(form::kWeak))) {
      clause.subject = before.subject;
    }
  }
}

// "On Mondays, they are closed", "Sunday - 11 to 4" and "In the past, they closed at 9".
void JoinOpeningPhrases(Clauses& clauses) {
  for (size_t i = 0; i + 1 < clauses.size(); ++i) {
    const Clause& phrase = clauses[i];
    Clause& next = clauses[i + 1];
    if (phrase.verb != kWord || IsAny(next.opener, {kAnd, kBut, kOr})) continue;
    const bool takes_days = next.days == 0 && (next.says_hours() || (IsBare(next) && next.time));
    const bool follows_verb = i > 0 && clauses[i - 1].says_hours() && clauses[i - 1].days == 0 &&
                              clauses[i - 1].time && !IsAny(phrase.opener, {kAnd, kBut});
    if (IsOnlyDays(phrase) && takes_days && !follows_verb) {
      CopyDays(phrase, next);
      next.periods |= phrase.periods;
      next.opener = phrase.opener;
      next.mood.change = next.mood.change || phrase.mood.change;
      clauses.erase(clauses.begin() + i);
    } else if (i == 0 && IsBare(phrase) && phrase.excepted != 0 && phrase.days == 0 &&
               next.says_hours()) {
      next.excepted |= phrase.excepted;
    } else if (!phrase.says_when() && phrase.unknown_words <= 1) {
      next.mood.former = next.mood.former || (phrase.mood.former && !next.mood.change);
      next.mood.change = next.mood.change || phrase.mood.change;
      // German has a comma after "I wish" and "I hope".
      const Role last = Has(phrase, kIf) ? kWord : phrase.terms.back().role;
      next.mood.wished = next.mood.wished || last == kWish;
      next.mood.unknown = next.mood.unknown || last == kUnsure;
    }
  }
}

// Adds a bare clause to the one before it and returns true, or else makes it a full clause with
// that one's verb.
bool Continue(Clause& before, Clause& bare) {
  if (!bare.says_when()) {
    // "They used to, but not any more."
    if (bare.mood.negated && bare.mood.change) before.mood.former = before.mood.change = true;
    return true;
  }
  if (bare.excepted != 0 && bare.days == 0 && !bare.time) {
    before.excepted |= bare.excepted;
    return true;
  }
  if (bare.opener != kBut && !bare.mood.negated && !bare.only) {
    if (IsOnlyDays(bare) && before.days == 0) {
      CopyDays(bare, before);
      before.days_first = false;
      before.periods |= bare.periods;
      return true;
    }
    if (bare.time && bare.days == 0 && !before.time && before.periods == 0 && !SaysShut(before)) {
      before.time = bare.time;
      before.lead = bare.lead;
      return true;
    }
  }
  // "Closed on Monday, Tuesday to Sunday 11-9."
  const bool lists_hours = bare.time && bare.time->end && SaysShut(before) && !before.time;
  bare.verb = lists_hours ? kHours : before.verb;
  bare.form = lists_hours ? 0 : before.form;
  bare.inherited = true;
  bare.subject = before.subject;
  const Mood own = bare.mood;
  bare.mood = before.mood;
  bare.mood.former = own.former || (before.mood.former && !own.change && bare.opener != kBut);
  bare.mood.change = own.change;
  bare.mood.negated = own.negated || (before.mood.negated && !lists_hours &&
                                      (bare.time || (bare.opener != kBut && !bare.only)));
  // "They close at 2, and by 1:30 the bagels are gone."
  if (bare.time && !bare.time->end && bare.days == 0 && before.time && bare.lead == before.lead &&
      !own.change)
    bare.mood.unknown = true;
  if (bare.time && bare.days == 0 && !lists_hours) CopyDays(before, bare);
  if (bare.time && bare.lead == kWord && !bare.time->end && before.time)
    bare.lead = before.time->end ? kUntil : before.lead;
  if (bare.time) bare.periods |= before.periods & 1 << kLate;
  if (!bare.time && bare.periods == 0 && !bare.only && !bare.all_hours) {
    bare.time = before.time;
    bare.lead = before.lead;
    bare.all_hours = before.all_hours;
  }
  return false;
}

void CarryVerbs(Clauses& clauses) {
  for (size_t i = 1; i < clauses.size(); ++i) {
    if (!clauses[i - 1].says_hours() || !IsBare(clauses[i])) continue;
    if (Has(clauses[i], kOccasion) && !clauses[i].says_when()) continue;
    if (Continue(clauses[i - 1], clauses[i])) clauses.erase(clauses.begin() + i--);
  }
}

// Between two clauses that each have a verb.
void Share(Clause& before, Clause& clause) {
  if (clause.opener == kAnd && !clause.inherited && clause.subject == before.subject) {
    clause.mood.wished = clause.mood.wished || before.mood.wished;
    clause.mood.former = clause.mood.former || (before.mood.former && !clause.mood.change);
  }
  // "They were closed on Mondays, but now they are open."
  if (clause.mood.change && (before.mood.past || before.has_form(form::kPast)) &&
      clause.opener == kBut && !(before.mood.state && !before.mood.past)) {
    before.mood.former = true;
  }
  if (!clause.time) return;
  if (clause.days == 0 && before.excepted != 0 && !IsAny(clause.opener, {kAnd, kBut})) {
    // "Daily except Sunday, when they close at 3."
    clause.days = before.excepted;
    before.days = (before.days == 0 ? kEveryDay : before.days) & ~before.excepted;
    before.excepted = 0;
  } else if (clause.days == 0 && !(SaysShut(before) && !before.time) &&
             (before.days_first || !before.time)) {
    CopyDays(before, clause);
  } else if (before.days == 0 && before.time && clause.opener == kAnd && !clause.days_first &&
             clause.verb != before.verb) {
    CopyDays(clause, before);
  }
}

// "We came on a Monday, and it was closed."
void BorrowFromVisit(Clauses& clauses, size_t at) {
  Clause& shut = clauses[at];
  const bool is_state = shut.mood.state || shut.has_form(form::kOfDays) ||
                        (shut.has_form(form::kWeak) && shut.has_form(form::kPast)) ||
                        (shut.terms.size() == 1 && !shut.has_form(form::kNoun));
  const bool closing = shut.has_form(form::kNoun) && !shut.has_form(form::kOfDays);
  if (!SaysShut(shut) || shut.says_when() || !is_state || closing || shut.relative_to_verb ||
      shut.mood.for_good || (shut.has_form(form::kFinal) && !shut.mood.past)) {
    return;
  }
  Clause* visit = nullptr;
  for (size_t i = 0; i < clauses.size() && (i < at || visit == nullptr); ++i) {
    if (!clauses[i].says_hours() && clauses[i].says_when()) visit = &clauses[i];
  }
  // A bare number is a time only if somebody came then.
  if (visit == nullptr || (visit->time && !visit->time->clock.marked && visit->verb != kVisit))
    return;
  CopyDays(*visit, shut);
  if (visit->excepted != 0) shut.days = visit->excepted;
  shut.time = visit->time;
  shut.lead = visit->lead;
  shut.mood.hedged = shut.mood.hedged || shut.time != nullptr;
  shut.periods = visit->periods;
  shut.borrowed = true;
  const bool whole_day = !shut.time && shut.periods == 0;
  if (whole_day && (shut.mood.still || (!shut.habit && !std::has_single_bit(shut.days))))
    shut.mood.unknown = true;
  // The visit did not happen.
  visit->mood.negated = true;
}

// "9pm is when they close", and "we came at 11, right when they opened".
void BorrowTime(const Clause& before, Clause& clause) {
  if (!before.time || before.time->end || before.lead == kAfter || !clause.says_hours() ||
      clause.says_when() || clause.opener != kWhen || clause.mood.state ||
      clause.unknown_words > 0) {
    return;
  }
  clause.time = before.time;
  clause.lead = kAt;
  clause.mood.hedged = clause.mood.hedged || before.verb == kVisit;
  CopyDays(before, clause);
}

// A holiday or a private party makes all of a sentence doubtful, except for what it says of every
// week: "closed on Sundays and holidays".
void DoubtOccasions(Clauses& clauses) {
  for (size_t i = 0; i < clauses.size(); ++i) {
    const Clause& occasion = clauses[i];
    if (!Has(occasion, kOccasion)) continue;
    const bool added = Has(occasion, kExcept) || (occasion.opener == kAnd && IsBare(occasion));
    if (added) continue;
    for (Clause& clause : clauses)
      clause.mood.unknown = clause.mood.unknown || &clause == &occasion || !clause.habit;
  }
}

// Days and times with no verb are opening hours only if nothing else could have them.
void ReadBareHours(Clauses& clauses) {
  int unknown_words = 0;
  bool others = false;
  for (const Clause& clause : clauses) {
    unknown_words += clause.unknown_words;
    others = others || IsOther(clause.subject) || Has(clause, kOtherThing) || clause.verb == kVisit;
  }
  for (Clause& clause : clauses) {
    if ((clause.has_form(form::kWeak) || clause.verb == kHours) &&
        clause.subject <= Subject::kPronoun &&
        std::ranges::any_of(clauses, [](const Clause& each) { return Has(each, kOtherThing); })) {
      clause.mood.unknown = true;
    }
    // "Breakfast, which goes until 10."
    if (clause.has_form(form::kWeak) && clause.opener == kWhich &&
        clause.subject == Subject::kUnsaid) {
      clause.mood.unknown = true;
    }
    const auto hours = std::ranges::find(clause.terms, kAllHours, &Term::role);
    if (clause.verb != kWord || std::ranges::find(clause.terms, kHave, &Term::role) < hours)
      continue;
    const bool of_place = hours + (hours != clause.terms.end()) != clause.terms.end() &&
                          hours[1].role == kThisPlace && !Has(clause, kAnother);
    const bool is_subject =
        clause.subject == Subject::kPronoun || clause.subject == Subject::kRestaurant;
    const bool listed = IsBare(clause) && !others && unknown_words <= 2;
    const bool range =
        (clause.time && clause.time->end && clause.days != 0 && clause.lead != kAt) ||
        (clause.span && clause.only);
    if (of_place || (clause.all_hours && clause.unknown_words == 0 && (is_subject || listed)) ||
        (range && listed)) {
      clause.verb = kHours;
      clause.inherited = true;
      if (of_place) clause.subject = Subject::kUncertain;
      // "A 24-hour diner that never fails."
      if (of_place && std::ranges::find(clause.terms, kNot, &Term::role) > hours)
        clause.mood.negated = false;
    }
  }
}

}  // namespace

void LinkClauses(Clauses& clauses) {
  CarrySubjects(clauses);
  JoinOpeningPhrases(clauses);
  CarryVerbs(clauses);
  ReadBareHours(clauses);
  for (size_t i = 1; i < clauses.size(); ++i) {
    if (clauses[i - 1].says_hours() && clauses[i].says_hours()) Share(clauses[i - 1], clauses[i]);
    BorrowTime(clauses[i - 1], clauses[i]);
  }
  for (size_t i = 0; i < clauses.size(); ++i) BorrowFromVisit(clauses, i);
  DoubtOccasions(clauses);
}

}  // namespace maitre::statements
