#include "engine/hours/statements/groups.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/ascii.h"
#include "engine/hours/statements/statement.h"

namespace maitre::statements {
namespace {

using enum Role;

constexpr int kNoon = 12 * 60;

// One pass over a sentence, which replaces its terms by fewer.
class Pass {
 public:
  explicit Pass(Sentence& sentence) : language_(*sentence.language), terms_(sentence.terms) {}

  // `read` takes one or more terms from `next_`, and returns the term that stands for them. It may
  // also take back terms that have been kept.
  void Run(Term (Pass::*read)()) {
    for (next_ = kept_ = 0; next_ < terms_.size();) {
      const Term term = (this->*read)();
      terms_[kept_++] = term;
    }
    terms_.resize(kept_);
  }

  Term ReadTime() {
    const size_t start = next_;
    Term term = terms_[start];
    size_t at = start;
    const std::optional<Clock> clock = ClockAt(at);
    if (!clock || IsInDate(start)) return terms_[next_++];

    size_t before = kept_;
    bool about = false;
    while (before > 0 && IsAny(terms_[before - 1].role, {kAbout, kThe, kFiller}))
      about = terms_[--before].role == kAbout || about;
    const Role lead = before > 0 ? terms_[before - 1].role : kWord;
    const bool led = kAt <= lead && lead <= kBetween;
    term.lead = lead == kAtOrTo || (about && !led) ? kAt : led ? lead : kWord;
    term.clock = *clock;

    if (IsAny(RoleAt(at), {kDash, kTo, kUntil, kAtOrTo}) ||
        (RoleAt(at) == kAnd && lead == kBetween)) {
      size_t end = at + 1;
      while (IsAny(RoleAt(end), {kAbout, kThe})) ++end;
      const bool has_number = RoleAt(end) == kNumber;
      term.end = ClockAt(end);
      if (term.end) at = end;
      // "10-15 minutes"
      if (!term.end && has_number && !clock->marked) return terms_[next_++];
    } else if (RoleAt(at) == kOr && RoleAt(at + 1) == kNumber) {
      // "9 or 10" is no one time.
      return terms_[next_++];
    }
    const bool after_verb = IsAny(lead, {kOpen, kClose, kBe, kPronoun, kNow, kAnd, kComma, kBut});
    // With no preposition, "was 2 spoons" and "opening one" are counts.
    const bool counts = !led && (!term.word->hour || RoleAt(at) == kWord || IsVerb(RoleAt(at)));
    const bool needs_mark =
        counts || (term.lead == kWord ? !after_verb : lead == kTo && !term.word->hour);
    if (needs_mark && !term.end && !clock->marked) return terms_[next_++];
    if (led || about) kept_ = before - led;
    next_ = at;
    term.role = kTime;
    return term;
  }

  Term ReadDays() {
    if (!IsDay(next_)) {
      Term other = terms_[next_++];
      if (other.role == kDays) other.role = kWord;
      return other;
    }
    Term term = terms_[next_++];
    term.value &= ~day_form::kShort;
    int last = term.value & kEveryDay;
    while (true) {
      size_t at = next_;
      // The full stop of an abbreviation.
      if (IsMark(at, ".") && IsAbbreviation(at - 1)) next_ = ++at;
      if (RoleAt(at) == kComma && IsAny(RoleAt(at + 1), {kAnd, kOr})) ++at;
      const bool nor = RoleAt(at) == kNot && Earlier(kNot);
      const Role link = nor ? kOr : RoleAt(at);
      const bool span = IsAny(link, {kDash, kTo, kUntil, kAtOrTo});
      if (!span && !IsAny(link, {kAnd, kOr, kComma})) break;
      for (++at; IsAny(RoleAt(at), {kFiller, kThe});) ++at;
      if (RoleAt(at) != kDays || (!span && StartsClause(at, link))) break;
      const int days = terms_[at].value & kEveryDay;
      term.value |= terms_[at].value & ~day_form::kShort;
      if (span) {
        for (int day = last; (day & days) == 0; day = (day << 1 | day >> 6) & kEveryDay)
          term.value |= day;
        term.value |= day_form::kHabit;
        term.is_span = true;
      }
      last = days;
      next_ = at + 1;
    }
    size_t before = kept_;
    while (before > 0 && IsAny(terms_[before - 1].role, {kFiller, kThe})) --before;
    const Role lead = before > 0 ? terms_[before - 1].role : kWord;
    if (lead == kExcept || (lead == kBut && EveryDayEarlier() && EndsClause(RoleAt(next_)))) {
      term.lead = kExcept;
      kept_ = before - 1;
    } else if (IsAny(lead, {kUntil, kAfter, kBefore, kThis, kOnce})) {
      term.lead = lead;
    }
    return term;
  }

  Term ReadPeriods() {
    Term term = terms_[next_++];
    if (term.role != kPeriod) return term;
    if (IsName(next_ - 1)) return {kWord, 0, term.word};
    term.value = 1 << term.value;
    while (IsAny(RoleAt(next_), {kAnd, kOr, kComma, kTo})) {
      size_t at = next_ + 1;
      while (IsAny(RoleAt(at), {kAnd, kFiller, kThe})) ++at;
      if (RoleAt(at) != kPeriod) break;
      term.value |= 1 << terms_[at].value;
      next_ = at + 1;
    }
    if (kept_ > 0) term.lead = terms_[kept_ - 1].role;
    return term;
  }

  // Settles the words that have several senses.
  Term ReadSense() {
    Term term = terms_[next_++];
    const Role before = kept_ > 0 ? terms_[kept_ - 1].role : kBreak;
    const Role after = RoleAt(next_);
    if (IsAny(term.role,
              {kIdiom, kNumber, kNamedTime, kUnit, kHalfOfDay, kOClock, kBeforeHour, kAfterHour})) {
      term.role = kWord;
    } else if (term.role == kHours && kept_ > 0 && terms_[kept_ - 1].role == kWord &&
               HasDigits(kept_ - 1)) {
      term.role = kWord;  // "It took 2 hours."
    } else if (term.role == kThisPlace &&
               (before == kAnother || (kept_ > 1 && terms_[kept_ - 2].role == kAnother))) {
      term.role = kOtherPlace;
    } else if (term.role == kOpen || term.role == kClose) {
      const bool has_subject = IsSubject(before) || IsAny(before, {kBe, kNot});
      const bool adjective =
          term.has(form::kAmbiguous) &&
          ((after == kWord && !has_subject && !language_.free_order) ||
           (after == kTo && term.role == kOpen) || (before == kThe && !term.has(form::kNoun)));
      const bool nearby =
          term.has(form::kNear) && !IsAny(after, {kTime, kDays, kPeriod, kFiller}) &&
          before != kTime &&
          (before == kBe || !has_subject || terms_[kept_ - 1].value == 1 || IsMark(next_, "by"));
      // "From 10 to close."
      const bool ends_range = kept_ > 1 && IsAny(before, {kDash, kTo, kUntil}) &&
                              term.has(form::kNear | form::kNoun) &&
                              (terms_[kept_ - 2].role == kTime || terms_[kept_ - 2].word->hour);
      const bool particle =
          !term.has(form::kLast) || (EndsClause(RoleAt(next_ + (after == kBe))) &&
                                     (before == kDays || !term.has(form::kOfDays)));
      if (adjective || nearby || ends_range || !particle) term.role = kWord;
    }
    return term;
  }

 private:
  Role RoleAt(size_t at) const { return at < terms_.size() ? terms_[at].role : kBreak; }

  bool IsMark(size_t at, absl::string_view mark) const {
    return at < terms_.size() && terms_[at].word->text == mark;
  }

  bool HasDigits(size_t at) const {
    return at < terms_.size() && std::ranges::any_of(terms_[at].word->text, absl::ascii_isdigit);
  }

  // Whether the number is a part of a date such as 5/14.
  bool IsInDate(size_t at) const {
    const bool after_slash = kept_ > 1 && IsMark(kept_ - 1, "/") &&
                             terms_[kept_ - 2].role != kTime && HasDigits(kept_ - 2);
    return after_slash || (IsMark(at + 1, "/") && HasDigits(at + 2) && !terms_[at].word->minutes);
  }

  bool Earlier(Role role) const {
    for (size_t i = kept_; i > 0 && !EndsClause(terms_[i - 1].role); --i) {
      if (terms_[i - 1].role == role) return true;
    }
    return false;
  }

  bool EveryDayEarlier() const {
    for (size_t i = kept_; i > 0; --i) {
      if (terms_[i - 1].role == kDays) return (terms_[i - 1].value & kEveryDay) == kEveryDay;
    }
    return false;
  }

  bool IsAbbreviation(size_t at) const { return terms_[at].word->text.size() <= 5; }

  // Whether a capitalised word stands beside another, as in "Midnight Porter".
  bool IsName(size_t at) const {
    return !language_.free_order && terms_[at].word->capitalised && RoleAt(at + 1) == kWord &&
           terms_[at + 1].word->capitalised;
  }

  bool IsDay(size_t at) const {
    if (RoleAt(at) != kDays) return false;
    if (!terms_[at].has(day_form::kShort)) return terms_[at].has(day_form::kHabit) || !IsName(at);
    const size_t link = at + 1 + (RoleAt(at + 1) == kBreak && RoleAt(at + 2) != kDays);
    if (IsAny(RoleAt(link), {kDash, kTo, kUntil, kAtOrTo, kAnd, kComma}) &&
        RoleAt(link + 1) == kDays) {
      return true;
    }
    if (terms_[at].word->text.size() == 1) return false;
    const size_t next = link + (RoleAt(link) == kFiller);
    if (RoleAt(next) == kClose || (RoleAt(next) == kTime && terms_[next].end)) return true;
    return (Earlier(kClose) || Earlier(kOpen)) && !Earlier(kThe) && EndsClause(RoleAt(at + 1));
  }

  // Whether the day at `at` starts a new clause, though a list could go on with it: "closed on
  // Monday, and on Sunday they close at 3".
  bool StartsClause(size_t at, Role link) const {
    size_t next = at + 1;
    const bool span =
        IsAny(RoleAt(next), {kDash, kTo, kUntil, kAtOrTo}) && RoleAt(next + 1) == kDays;
    const bool verb_earlier = Earlier(kOpen) || Earlier(kClose) || Earlier(kHours);
    if (span && link == kComma && Earlier(kClose)) return true;
    for (next += 2 * span; RoleAt(next) == kFiller;) ++next;
    if (RoleAt(next) == kTime)
      return Earlier(kClose) ? link == kComma || Earlier(kTime) : Earlier(kTime) && !Earlier(kDays);
    return (verb_earlier || Earlier(kTime)) &&
           IsAny(RoleAt(next), {kPronoun, kSpeaker, kBe, kOpen, kClose});
  }

  // Reads a time at `at`, and moves `at` past it.
  std::optional<Clock> ClockAt(size_t& at) const {
    size_t next = at;
    Clock clock;
    if (RoleAt(next) == kBeforeHour) {
      clock.minute = terms_[next++].value;
      clock.marked = true;
    }
    if (RoleAt(next) == kNamedTime) {
      // "Midnight porter" is a drink.
      if (IsName(next) || (RoleAt(next + 1) == kWord && !IsAny(terms_[kept_ - (kept_ > 0)].role,
                                                               {kAt, kAtOrTo, kFrom, kUntil, kTo})))
        return std::nullopt;
      clock = {clock.minute + terms_[next++].value, true, true};
      if (RoleAt(next) == kAfterHour) clock.minute += terms_[next++].value;
      at = next;
      return clock;
    }
    if (RoleAt(next) != kNumber) return std::nullopt;
    const Word& number = *terms_[next].word;
    int hour = terms_[next++].value;
    clock.minute += number.minutes.value_or(0);
    clock.marked = clock.marked || number.minutes;
    clock.of_24_hours = number.with_h || (number.text.size() > 1 && number.text[0] == '0');
    std::optional<bool> pm;
    for (;; ++next) {
      const Role role = RoleAt(next);
      if (role == kAfterHour) {
        clock.minute += terms_[next].value;
      } else if (role == kWord && terms_[next].word->text == "30" && clock.minute == 0) {
        clock.minute = 30;
      } else if (role == kOClock) {
        clock.of_24_hours = clock.of_24_hours || terms_[next].value == 1;
      } else if (role == kHalfOfDay && !pm) {
        pm = terms_[next].value == 1;
      } else if (role == kPeriod && terms_[next].value >= kMorning &&
                 terms_[next].value <= kLateNight) {
        const int period = terms_[next].value;
        if (!pm) pm = period < kNight ? period != kMorning : 5 < hour && hour < 12;
      } else {
        break;
      }
      clock.marked = true;
    }
    const bool counts_things = IsAny(RoleAt(next), {kUnit, kHours, kFormerly}) ||
                               (hour == 1 && !number.hour && RoleAt(next) == kWord);
    if (counts_things && !pm && !clock.of_24_hours) return std::nullopt;
    if (hour > 12 && !clock.marked && !language_.clock_of_24_hours) return std::nullopt;
    clock.settled = hour == 0 || hour > 12 || pm;
    if (hour <= 12) hour = hour % 12 + 12 * pm.value_or(false);
    const int cycle = clock.settled ? kMinutesPerDay : kNoon;
    clock.minute = (clock.minute + 60 * hour + cycle) % cycle;
    at = next;
    return clock;
  }

  const Language& language_;
  std::vector<Term>& terms_;
  size_t next_ = 0;  // The first term that has not been read.
  size_t kept_ = 0;  // The terms before this are the result so far.
};

}  // namespace

void GroupTerms(Sentence& sentence) {
  Pass pass(sentence);
  for (const auto read : {&Pass::ReadTime, &Pass::ReadDays, &Pass::ReadPeriods, &Pass::ReadSense})
    pass.Run(read);
}

}  // namespace maitre::statements
