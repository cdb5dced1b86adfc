#include "engine/hours/statements/reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "engine/hours/statements/clauses.h"
#include "engine/hours/statements/groups.h"
#include "engine/hours/statements/times.h"

namespace maitre {
namespace statements {
namespace {

using enum Role;
using S = Statement;

constexpr int At(double hour) { return static_cast<int>(60 * hour); }

// A restaurant that is open for a Period is open at some time in this window.
constexpr std::array<std::pair<int, int>, kPeriods> kWindows = {{{At(7), At(10)},
                                                                 {At(10), At(13)},
                                                                 {At(12), At(13.5)},
                                                                 {At(18), At(21)},
                                                                 {At(7), At(11)},
                                                                 {At(15), At(16.5)},
                                                                 {At(18), At(21)},
                                                                 {At(19), At(23)},
                                                                 {At(22), At(26)},
                                                                 {At(21.5), At(26)},
                                                                 {At(5), At(8.5)}}};
constexpr int kDayMeals = 1 << kBreakfast | 1 << kBrunch | 1 << kLunch;
constexpr int kMeals = kDayMeals | 1 << kDinner;
constexpr int kVague = 1 << kLate | 1 << kEarly;
// With no verb, a shorter range is more often a happy hour than a day's hours.
constexpr int kMinBareRange = At(5);

// Turns the clauses of one sentence into statements.
class Interpreter {
 public:
  explicit Interpreter(absl::Span<const Clause> clauses) : clauses_(clauses) {}

  std::vector<Statement> Read(bool visits) && {
    for (const Clause& clause : clauses_) {
      if (clause.mood.unknown || clause.subject == Subject::kOtherThing ||
          clause.subject == Subject::kOtherPlace) {
        continue;
      }
      clause_ = &clause;
      if (clause.says_hours() && clause.subject != Subject::kWriter) ReadHours();
      if (!clause.says_hours() && visits) ReadVisit();
    }
    return std::move(found_);
  }

 private:
  const Clause& clause() const { return *clause_; }
  const Mood& mood() const { return clause_->mood; }

  // The days that the clause is about, or none for a usual day.
  DaySet Days() const {
    if (clause().excepted == 0) return clause().days;
    return (clause().days == 0 ? kEveryDay : clause().days) & ~clause().excepted;
  }

  // Adds what the clause says, or its opposite if that is a wish or a thing of the past. `loose`
  // is for what it only implies.
  void Say(Statement statement, bool loose = false) {
    const bool doubtful = mood().hedged || mood().future || mood().wished ||
                          (mood().former && !mood().change) ||
                          clause().subject == Subject::kUncertain ||
                          (clause().has_form(form::kWeak) && clause().verb != kHours &&
                           !clause().has_form(form::kOfDays));
    const bool partial = clause().subject == Subject::kPart || clause().has_form(form::kOfKitchen);
    statement.grade = partial ? S::kPartial : loose || doubtful ? S::kLoose : S::kFirm;
    statement.change = mood().change || mood().former;
    if (mood().wished != mood().former) Reverse(statement);
    // Some people call 11pm early, so "not open late" is sure only of what comes after that.
    if (statement.kind == S::kClosedDuring &&
        std::pair(statement.minute, statement.end) == kWindows[kLate])
      statement.minute = At(23);
    if (std::ranges::count(found_, statement) == 0) found_.push_back(statement);
  }

  static void Reverse(Statement& statement) {
    constexpr std::pair<S::Kind, S::Kind> kOpposites[] = {{S::kClosed, S::kOpen},
                                                          {S::kOpenDuring, S::kClosedDuring}};
    for (const auto& [one, other] : kOpposites) {
      if (statement.kind != one && statement.kind != other) continue;
      statement.kind = statement.kind == one ? other : one;
      return;
    }
    statement.denied = !statement.denied;
  }

  // Whether the clause tells what is so, and not what was or should be. Only then does it imply
  // anything about the days and times that it leaves out.
  bool IsPlain() const { return !mood().wished && !mood().former; }

  void SayDays(bool open, DaySet days, bool loose = false) {
    // "Not open every day" names no day.
    if (days != 0 && (days != kEveryDay || open == IsPlain()))
      Say({.kind = open ? S::kOpen : S::kClosed, .days = days}, loose);
  }

  void SayTime(S::Kind kind, const Reading& time, bool denied = false, bool loose = false) {
    DaySet days = Days();
    // "Until 2am on weekends" is about Friday and Saturday nights.
    if (kind == S::kClosesAt && time.minute >= At(23) && days == kWeekend) days = 0b0110000;
    if (kind == S::kClosesAt && time.minute >= At(21) && days == kWeekdays && !clause().span &&
        std::ranges::count(clauses_, kWeekend, &Clause::days) > 0) {
      days = 0b0001111;
    }
    Say({.kind = kind,
         .days = days,
         .minute = time.minute,
         .other_minute = time.other,
         .denied = denied},
        loose);
  }

  void SayDuring(bool open, const Reading& first, int minutes, bool loose = false) {
    Say({.kind = open ? S::kOpenDuring : S::kClosedDuring,
         .days = Days(),
         .minute = first.minute,
         .end = first.minute + minutes,
         .other_minute = first.other},
        loose);
  }

  void SayPeriod(bool open, int period, bool loose = false) {
    const auto [first, end] = kWindows[period];
    SayDuring(open, {first}, end - first, loose);
  }

  void ReadHours() {
    const bool open = (clause().verb != kClose) != mood().negated;
    const bool named_subject = clause().subject != Subject::kUnsaid || clause().inherited;
    if (clause().has_form(form::kWeak) && !named_subject && !clause().habit &&
        !clause().has_form(form::kFinal) && !clause().time) {
      return;
    }
    if (clause().all_hours && clause().verb != kClose) {
      Say({.kind = S::kAllHours, .days = Days(), .denied = !open});
    } else if (clause().time && clause().borrowed &&
               (!IsAny(clause().lead, {kBefore, kAfter}) || mood().past)) {
      SayDuring(false, AsMoment(clause().time->clock), 1, /*loose=*/true);
    } else if (clause().time) {
      if (clause().has_form(form::kOfDays | form::kAgain)) return;
      clause().time->end ? ReadRange(open) : ReadTime();
    } else if (clause().has_form(form::kOfTimes)) {
      return;
    } else if (clause().periods != 0) {
      ReadPeriods(open);
    } else if (clause().says_when()) {
      ReadDays(open);
    } else {
      ReadClosure(open);
    }
  }

  void ReadDays(bool open) {
    const bool noun = clause().has_form(form::kNoun) && !clause().has_form(form::kOfDays);
    if (!open && (clause().relative_to_verb || (noun && !clause().habit && !clause().days_first &&
                                                !mood().state && !mood().change))) {
      return;
    }
    // "It's close on Sundays" may be a slip for "closed", but "close Sunday market" is not.
    if (clause().has_form(form::kNear) && !clause().habit && clause().subject == Subject::kUnsaid)
      return;
    // "Was closed on Monday" may have been so only once.
    const bool once =
        !clause().habit && (mood().past || (clause().has_form(form::kPast) && !mood().state &&
                                            clause().subject != Subject::kUnsaid));
    SayDays(open, Days(), once || (clause().borrowed && !clause().habit && mood().past));
    if (!IsPlain()) return;
    if (clause().days == 0 || clause().days == kEveryDay || clause().span || open)
      SayDays(!open, clause().excepted);
    if (clause().only && clause().days != 0 && !once)
      SayDays(!open, kEveryDay & ~clause().days & ~Mentioned());
    if (open) ReadSpan();
  }

  // The days that other clauses name.
  DaySet Mentioned() const {
    DaySet days = 0;
    for (const Clause& other : clauses_) {
      if (&other != clause_ && other.verb != kVisit && !other.mood.negated) days |= other.days;
    }
    return days;
  }

  // "Open Tuesday to Sunday" implies that Monday is closed.
  void ReadSpan() {
    if (!clause().span || clause().only || !IsPlain() || std::popcount(clause().days) < 4) return;
    if (clause().inherited && clause().verb == kHours) return;
    SayDays(false, kEveryDay & ~clause().days & ~Mentioned(),
            /*loose=*/std::popcount(clause().days) < 6 || clause().time);
  }

  void ReadPeriods(bool open) {
    const int periods = clause().periods;
    if (clause().has_form(form::kOfDays | form::kAgain) || clause().relative_to_verb) return;
    if (clause().verb == kHours && (!open || (periods & kMeals) == 0)) return;
    const auto first = std::ranges::find(clause().terms, kPeriod, &Term::role);
    if (first != clause().terms.end() && first->lead == kBetween) {
      if (periods == (1 << kLunch | 1 << kDinner)) SayPeriod(open, kAfternoon);
      return;
    }
    if ((periods & kVague) != 0) {
      // "Closes early" is the opposite of "open late", and "closes late" the same.
      const bool late = (periods & 1 << kLate) != 0;
      if (clause().verb == kClose) return SayPeriod(late != mood().negated, kLate, /*loose=*/true);
      return SayPeriod(open, late ? kLate : kEarly, /*loose=*/true);
    }
    // "They close in the evening" does not say when.
    if (clause().verb == kClose && (periods & kMeals) == 0 && !mood().state && clause().days == 0)
      return;
    for (int period = 0; period < kPeriods; ++period) {
      if ((periods >> period & 1) != 0) SayPeriod(open, period, mood().past || clause().borrowed);
    }
    if (!open || !IsPlain()) return;
    SayDays(false, clause().excepted, /*loose=*/true);
    ReadSpan();
    if (!clause().only) return;
    constexpr int kNights = 1 << kDinner | 1 << kEvening | 1 << kNight | 1 << kLateNight;
    if ((periods & kNights) == 0) SayPeriod(false, kDinner);
    if ((periods & ~kNights) == 0) SayPeriod(false, kLunch);
  }

  void ReadRange(bool open) {
    Range range = AsRange(clause().time->clock, *clause().time->end);
    const int minutes = range.closes.minute - range.opens.minute;
    if (clause().verb == kClose && clause().lead == kAt) return;
    // "Closing time has moved from 9 to 10."
    if (clause().has_form(form::kNoun) && !clause().has_form(form::kAmbiguous) &&
        clause().verb != kHours && mood().change) {
      const Clock& now = *clause().time->end;
      return open ? SayTime(S::kOpensAt, AsOpening(now)) : SayTime(S::kClosesAt, AsClosing(now));
    }
    const bool of_meal = (clause().periods & kMeals) != 0 && !clause().only;
    if (!open || of_meal || !IsPlain())
      return SayDuring(open, {range.opens.minute}, minutes, /*loose=*/open);
    if (JoinShifts(range)) return;
    if (minutes < kMinBareRange && clause().verb == kHours &&
        (clause_ == &clauses_.back() || !clause_[1].inherited)) {
      return;
    }
    shift_ = {found_.size() + 1, range.closes.minute};
    SayTime(S::kOpensAt, range.opens);
    SayTime(S::kClosesAt, range.closes);
    SayDays(false, clause().excepted, /*loose=*/clause().days != kEveryDay);
    if (clause().only && clause().days != 0)
      SayDays(false, kEveryDay & ~clause().days & ~Mentioned(), /*loose=*/true);
    ReadSpan();
  }

  // In "11-2 and 5-10", the restaurant closes at 10, and is closed from 2 to 5.
  bool JoinShifts(const Range& range) {
    if (!shift_ || shift_->closing >= found_.size()) return false;
    const Statement first = found_[shift_->closing];
    const int opens = std::max(range.opens.minute, range.opens.other.value_or(0));
    if (first.kind != S::kClosesAt || opens < shift_->closes ||
        (first.days != Days() && first.days != 0)) {
      return false;
    }
    found_[shift_->closing - 1].days = Days();
    found_.erase(found_.begin() + shift_->closing);
    if (opens > shift_->closes) SayDuring(false, {shift_->closes}, opens - shift_->closes);
    SayTime(S::kClosesAt, range.closes);
    shift_.reset();
    return true;
  }

  Role Lead() const {
    const Role lead = clause().lead;
    // "They moved their opening to 7."
    if (lead == kTo && clause().verb != kHours && clause().has_form(form::kNoun)) return kAt;
    if (lead != kWord || clause().verb == kClose) return lead;
    // "Open late (2am)" and "the earliest you can get in is 7".
    if ((clause().periods & 1 << kLate) != 0) return kUntil;
    return (clause().periods & 1 << kEarly) != 0 ? kFrom : lead;
  }

  void ReadTime() {
    const Clock& clock = clause().time->clock;
    const Role lead = Lead();
    const bool closes = clause().verb == kClose;
    const bool negated = mood().negated;
    const bool meal = (clause().periods & kMeals) != 0;
    // When a meal starts or ends says little, except for the start of breakfast.
    const bool first_meal = !closes && (clause().periods & 1 << kBreakfast) != 0;
    if (meal && !first_meal && (clause().verb == kHours || clause().has_form(form::kWeak))) return;
    if (lead == kWord && !clock.marked && !clause().inherited && clause().days == 0 &&
        !mood().state && clause().unknown_words > 0) {
      return;
    }
    // A change or a wish denies the time itself: "no longer open until 2am".
    const bool denies = negated && (mood().change || lead == kAt || lead == kFrom || lead == kWord);
    const auto say_opens = [&](bool denied, bool loose = false) {
      SayTime(S::kOpensAt, AsOpening(clock), denied, loose || meal);
    };
    const auto say_closes = [&](bool denied, bool loose = false) {
      if ((clause().periods & kDayMeals) != 0 && !clause().only) return;
      Reading time = AsClosing(clock);
      // "Until 4am, and 5 on weekends."
      if (time.other > time.minute && !found_.empty() && found_.back().minute > kMinutesPerDay)
        std::swap(time.minute, *time.other);
      SayTime(S::kClosesAt, time, denied, loose);
    };
    // "You have until 9 before they close", but not "we came at 8:30 before they closed".
    if (clause().relative_to_verb &&
        clause().time < &*std::ranges::find(clause().terms, clause().verb, &Term::role)) {
      if (closes && lead == kUntil) say_closes(false, /*loose=*/true);
      return;
    }
    if (lead == kUntil || lead == kTo) {
      if (clause().has_form(form::kWeak) && clause().verb != kHours && !negated) return;
      // "Doesn't open until 5" and "closed until 5" are openings. Nobody opens at midnight, so "not
      // open until midnight" denies a closing.
      const bool late = clock.settled && (clock.minute < At(4) || clock.minute > At(20.5));
      if (!closes && negated && (mood().change || late) && (late || mood().state))
        return say_closes(true);
      return closes == negated ? say_closes(false) : say_opens(false);
    }
    if (lead == kAfter || lead == kBefore) {
      const bool after = lead == kAfter;
      // "Closed after 9" and "I wish they were open past 9" both say when they close.
      const bool shut = closes != negated;
      if (shut == IsPlain() && (!closes || after || mood().state)) {
        const Clause* own = clause_;
        Clause plain = clause();
        plain.mood.wished = plain.mood.former = false;
        clause_ = &plain;
        after ? say_closes(false, !own->mood.state || own->mood.wished)
              : say_opens(false, own->mood.wished);
        clause_ = own;
      } else if (!closes && IsPlain()) {
        const Reading time = after ? AsClosing(clock) : AsOpening(clock);
        SayDuring(true, {after ? time.minute : time.minute - 60}, 60, /*loose=*/true);
      }
      return;
    }
    if (lead == kBetween || (clause().verb == kHours && lead != kFrom)) return;
    // "It was closed at 8" and "it is still open at 1am" tell of one moment.
    const bool late = clock.settled && (clock.minute < At(4) || clock.minute >= At(20));
    const bool be = mood().state && !clause().has_form(form::kNoun | form::kWeak) && !negated;
    if (closes ? be && mood().past : lead != kFrom && (late || mood().still || (be && mood().past)))
      return SayDuring(closes == negated, AsMoment(clock), 1, /*loose=*/true);
    closes ? say_closes(denies) : say_opens(denies);
  }

  // With no day or time: "it has closed down", "it never closes".
  void ReadClosure(bool open) {
    if (clause().verb == kClose && mood().never && !mood().for_good &&
        !clause().has_form(form::kFinal))
      return Say({.kind = S::kAllHours}, /*loose=*/true);
    if (!IsPlain() || mood().future || clause().verb == kHours ||
        clause().subject == Subject::kPart || clause().relative_to_verb ||
        clause().has_form(form::kOfDays)) {
      return;
    }
    const bool said = clause().subject != Subject::kUnsaid || clause().unknown_words == 0;
    if (!said) return;
    if (open) {
      const bool not_closed =
          clause().verb == kClose && !mood().past && clause().unknown_words == 0;
      if (clause().has_form(form::kAgain) || not_closed) Say({.kind = S::kReopened}, not_closed);
      return;
    }
    if (mood().for_good || clause().has_form(form::kFinal) || (mood().negated && mood().change))
      return Say({.kind = S::kClosedForGood});
    const bool is_closed = clause().verb == kClose &&
                           !clause().has_form(form::kNoun | form::kNear | form::kWeak) &&
                           !mood().past && !mood().still &&
                           (mood().state || mood().change || clause().terms.size() == 1);
    if (is_closed &&
        (clause_ == clauses_.data() || (mood().state && clause().subject == Subject::kRestaurant) ||
         (mood().change && clause().subject == Subject::kPronoun)))
      Say({.kind = S::kClosedForGood}, /*loose=*/true);
  }

  void ReadVisit() {
    if (mood().negated || mood().future || !IsPlain()) return;
    const absl::Span<const Term> terms = clause().terms;
    if (std::ranges::count(terms, kOtherThing, &Term::role) > 0) return;
    // A dish or a name may have a word of time in it, as "dinner rolls" do.
    const auto stands_alone = [&](const Term& term) {
      return &term == &terms.back() || (&term)[1].role != kWord;
    };
    const bool came = clause().verb == kVisit;
    Statement visit = {.kind = S::kOpenDuring, .grade = S::kVisit, .days = Days()};
    if (const Term* time = clause().time) {
      if (!came || time->end || !time->clock.marked || !IsAny(time->lead, {kAt, kAfter, kUntil}))
        return;
      const Reading moment = AsMoment(time->clock);
      // A visit at the hour of closing is no sign that the place stays open longer.
      visit.minute = moment.minute - 10;
      visit.end = moment.minute + 10;
      if (moment.other) visit.other_minute = *moment.other - 10;
      // "Sunday at 2am" may be Saturday night.
      if (moment.minute >= kMinutesPerDay)
        visit.days |= (visit.days >> 1 | visit.days << 6) & kEveryDay;
      return found_.push_back(visit);
    }
    for (const Term& term : terms) {
      if (term.role == kPeriod && (term.value & kVague) == 0) {
        const bool late_night =
            term.value == 1 << kLateNight && (term.lead != kThe || stands_alone(term));
        const bool led = IsAny(term.lead, {kFiller, kVisit, kAt, kAtOrTo}) || term.value > kMeals;
        if (!late_night && !(stands_alone(term) && (term.lead == kDays || (came && led)))) continue;
        std::tie(visit.minute, visit.end) = kWindows[std::countr_zero(unsigned(term.value))];
        return found_.push_back(visit);
      }
    }
    const auto day = std::ranges::find(terms, kDays, &Term::role);
    if (came && clause().periods == 0 && std::has_single_bit(Days()) && day != terms.end() &&
        stands_alone(*day))
      found_.push_back({.kind = S::kOpen, .grade = S::kVisit, .days = Days()});
  }

  // The last range that was read.
  struct Shift {
    size_t closing;  // The position of its kClosesAt in `found_`.
    int closes;
  };

  absl::Span<const Clause> clauses_;
  const Clause* clause_ = nullptr;
  std::optional<Shift> shift_;
  std::vector<Statement> found_;
};

}  // namespace
}  // namespace statements

std::vector<Statement> ReadStatements(absl::string_view text, const ReadOptions& options) {
  const std::vector<statements::Word> words =
      statements::SplitWords(text.substr(0, kMaxSentenceBytes));
  statements::Sentence sentence = statements::FindTerms(words);
  statements::GroupTerms(sentence);
  std::vector<statements::Clause> clauses = statements::FindClauses(sentence, options.name);
  statements::LinkClauses(clauses);
  return statements::Interpreter(clauses).Read(options.visits);
}

}  // namespace maitre
