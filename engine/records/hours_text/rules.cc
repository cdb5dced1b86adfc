#include "engine/records/hours_text/rules.h"

#include <utility>

#include "base/status.h"

namespace maitre::hours_text {
namespace {

using enum Kind;
using Joint = Rule::Joint;
using State = Rule::State;

bool StartsDays(const Tokens& tokens, size_t ahead = 0) {
  return tokens.Is(kDay, ahead) || tokens.Is(kDayGroup, ahead) || tokens.Is(kHoliday, ahead);
}

// Whether the times or the state of a rule begin so many tokens ahead.
bool StartsBody(const Tokens& tokens, size_t ahead = 0) {
  const Kind kind = tokens.Peek(ahead).kind;
  return kind == kOpen || kind == kClosed || kind == kUnknown || kind == kNull || kind == kMeal ||
         (StartsShift(tokens, ahead) && !StartsSeason(tokens, ahead, /*years_alone=*/false));
}

bool EndsRule(const Tokens& tokens) {
  return tokens.Is(kEnd) || tokens.Is(kSemicolon) || tokens.Is(kComma) || tokens.Is(kLineBreak) ||
         tokens.Is(kFallback) || ((tokens.Is(kSlash) || tokens.Is(kAnd)) && StartsDays(tokens, 1));
}

absl::Status RefuseUnexpected(const Tokens& tokens) {
  return tokens.Refuse(
      tokens.Is(kOtherWord)
          ? R"(that is no day, time or word for hours; write them as in "Mo-Fr 11:00-22:00; Su off")"
          : R"(expected days and then their times, as in "Mo-Fr 11:00-22:00; Su off")");
}

// Reads one rule. Its days come first, as in "Mo-Fr 11:00-22:00", or last, as in "11am to 10pm
// (Mon-Fri)" and "closed on Sundays".
class RuleReader {
 public:
  RuleReader(Tokens& tokens, Source source, Rule& rule)
      : tokens_(tokens), source_(source), rule_(rule), start_(tokens.position()) {}

  // `follows_dayless` says that an earlier rule named no days.
  absl::Status Read(bool follows_dayless) {
    bool in_brackets = StartsBracketedClosing() && tokens_.Take(kLeftRound);
    ReadLabels();
    RETURN_IF_ERROR(ReadSelectors());
    const bool days_first = rule_.names_days;
    if (days_first && !StartsShift(tokens_) && StartsBody(tokens_, 1)) {
      in_brackets |= tokens_.Take(kLeftRound);
    }
    RETURN_IF_ERROR(ReadBody());
    if (!days_first && (state_ || !rule_.times.empty())) RETURN_IF_ERROR(ReadTrailingDays());
    if (in_brackets && !tokens_.Take(kRightRound)) return RefuseUnexpected(tokens_);
    ReadNotes();

    // The next rule needs no separator if it is plain where that rule begins.
    const bool next_is_plain = ends_before_days_ || StartsClosing() || StartsBracketedClosing() ||
                               (days_first && (StartsDays(tokens_) || tokens_.Is(kMeal) ||
                                               StartsSeason(tokens_, 0, /*years_alone=*/false)));
    if (tokens_.position() == start_ || !(EndsRule(tokens_) || next_is_plain)) {
      return RefuseUnexpected(tokens_);
    }
    rule_.written = tokens_.WrittenSince(start_);
    return Settle(follows_dayless);
  }

 private:
  // "closed on Sundays" or "except Sunday".
  bool StartsClosing(size_t ahead = 0) const {
    return (tokens_.Is(kClosed, ahead) || tokens_.Is(kExcept, ahead)) &&
           StartsDays(tokens_, ahead + 1);
  }
  bool StartsBracketedClosing() const { return tokens_.Is(kLeftRound) && StartsClosing(1); }

  // "Hours:", "Lunch:", the "Open" of "Open daily", or OpenStreetMap's comment in place of a
  // season.
  void ReadLabels() {
    if (tokens_.Is(kComment) && tokens_.Is(kColon, 1)) {
      tokens_.Next();
      rule_.season.emplace();
    } else if (tokens_.Take(kMeal)) {
      rule_.always_adds = true;
    } else if (tokens_.Is(kOpen) && (StartsDays(tokens_, 1) || tokens_.Is(kColon, 1))) {
      tokens_.Next();
    } else if (!tokens_.Take(kHourUnit) && !tokens_.Is(kColon)) {
      return;
    }
    tokens_.Take(kColon);
  }

  absl::Status ReadSelectors() {
    while (true) {
      if (StartsSeason(tokens_, 0, /*years_alone=*/!rule_.names_days)) {
        ASSIGN_OR_RETURN(const Season season, ReadSeason(tokens_));
        rule_.season = rule_.season ? *rule_.season & season : season;
        if (!rule_.names_days && StartsDays(tokens_, 1)) tokens_.Take(kComma);
      } else if (!rule_.names_days && StartsDays(tokens_)) {
        RETURN_IF_ERROR(ReadDays());
        if (tokens_.Is(kExcept) && StartsDays(tokens_, 1)) RETURN_IF_ERROR(ReadExceptedDays());
        // "Su,PH,Dec 24 off" lists dates beside its days.
        if (StartsSeason(tokens_, 1, /*years_alone=*/false) && tokens_.Take(kComma)) {
          RETURN_IF_ERROR(ReadSeason(tokens_).status());
          rule_.says_more = true;
        }
      } else {
        return absl::OkStatus();
      }
      holiday_name_ |= tokens_.Take(kHolidayName);
      tokens_.Take(kColon);
    }
  }

  // "Mo-We,Fr", "Mon;Tue;", "Sat & Sun" or "Su[1],PH". It stops after `most_commas` commas.
  absl::Status ReadDays(int most_commas = -1) {
    const Token& first = tokens_.Peek();
    const size_t start = tokens_.position();
    rule_.names_days = true;
    commas_ = 0;
    bool holidays_only = false;
    while (true) {
      const bool holiday = tokens_.Is(kHoliday);
      RETURN_IF_ERROR(ReadDayRange());
      if (StartsDays(tokens_)) {
        // With no comma, "SH Mo-Fr" is those days within the school holidays.
        holidays_only |= holiday != tokens_.Is(kHoliday);
        continue;
      }
      const bool joins = tokens_.Is(kAnd) || tokens_.Is(kSlash) || tokens_.Is(kPlus) ||
                         (tokens_.Is(kComma) && commas_ != most_commas) ||
                         (tokens_.Is(kSemicolon) && !tokens_.Peek().spaced && !days_are_last_);
      const size_t size = tokens_.Is(kComma) && tokens_.Is(kAnd, 1) ? 2 : 1;
      if (!joins || !StartsDays(tokens_, size)) break;
      commas_ += tokens_.Is(kComma);
      tokens_.MoveTo(tokens_.position() + size);
    }
    if (holidays_only) rule_.days.reset();
    rule_.is_list_item = first.kind == kDay && tokens_.position() == start + 1 &&
                         (source_ == Source::kEntry || first.end - first.begin > 2);
    return absl::OkStatus();
  }

  absl::Status ReadDayRange() {
    const Token& first = tokens_.Next();
    if (first.kind == kDayGroup) {
      rule_.days |= Days(first.value);
      rule_.is_prose = true;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const int nth, ReadNth(tokens_));
    if (first.kind == kHoliday || nth != 0) {
      ReadDayOffset(tokens_);
      rule_.says_more = true;
      return absl::OkStatus();
    }
    const int last = tokens_.Is(kDay, 1) && tokens_.Take(kTo) ? tokens_.Next().value : first.value;
    if (tokens_.Is(kTo) && tokens_.Is(kDay, 1)) {
      return tokens_.Refuse("these days could be a range or a list; write Mo-Fr or Mo,We,Fr");
    }
    for (int day = first.value; day != last; day = (day + 1) % Week::kDays) rule_.days.set(day);
    rule_.days.set(last);
    return absl::OkStatus();
  }

  absl::Status ReadExceptedDays() {
    tokens_.Next();
    const Days named = std::exchange(rule_.days, Days());
    RETURN_IF_ERROR(ReadDays());
    rule_.days = named & ~rule_.days;
    rule_.is_list_item = false;
    return absl::OkStatus();
  }

  absl::Status ReadBody() {
    if (rule_.names_days || rule_.season) SkipToBody();
    if (tokens_.Is(kOpen) && StartsShift(tokens_, 1)) tokens_.Next();
    if (tokens_.Is(kComment) && StartsBody(tokens_, 1)) ReadNotes();
    if (StartsShift(tokens_) || tokens_.Is(kMeal)) {
      do {
        if (tokens_.Take(kMeal)) tokens_.Take(kColon);
        if (!StartsShift(tokens_)) return RefuseUnexpected(tokens_);
        RETURN_IF_ERROR(ReadShift(tokens_, rule_.times));
      } while (TakeJointOfShifts());
      // In "11am-10pm closed Sundays", the word begins another rule.
      if (StartsClosing()) return absl::OkStatus();
    }
    if (tokens_.Is(kOpen) || tokens_.Is(kClosed) || tokens_.Is(kUnknown) ||
        (tokens_.Is(kNull) && rule_.times.empty())) {
      state_ = tokens_.Next().kind;
    } else if (!rule_.names_days && StartsClosing()) {
      tokens_.Next();
      state_ = kClosed;
    }
    return absl::OkStatus();
  }

  // Passes over what stands between days and their times, as in "Monday, 11 AM" or "Mon; 11:00".
  void SkipToBody() {
    size_t ahead = 0;
    while (tokens_.Is(kComma, ahead) || tokens_.Is(kSemicolon, ahead) || tokens_.Is(kTo, ahead) ||
           tokens_.Is(kLineBreak, ahead)) {
      ++ahead;
    }
    if (tokens_.Is(kLineBreak, ahead - 1) && StartsClosing(ahead)) return;
    if (StartsBody(tokens_, ahead)) tokens_.MoveTo(tokens_.position() + ahead);
  }

  // Leaves a separator that begins another rule.
  bool TakeJointOfShifts() {
    size_t ahead = 0;
    while (tokens_.Is(kComma, ahead) || tokens_.Is(kAnd, ahead) || tokens_.Is(kSlash, ahead) ||
           tokens_.Is(kLineBreak, ahead) ||
           (tokens_.Is(kSemicolon, ahead) && source_ == Source::kEntry)) {
      ++ahead;
    }
    const size_t label = !tokens_.Is(kMeal, ahead) ? 0 : tokens_.Is(kColon, ahead + 1) ? 2 : 1;
    if (!StartsShift(tokens_, ahead + label) ||
        StartsSeason(tokens_, ahead + label, /*years_alone=*/ahead > 0)) {
      return false;
    }
    tokens_.MoveTo(tokens_.position() + ahead);
    return true;
  }

  // "11am-10pm, Mon-Sat".
  bool OnlyDaysFollowComma() const {
    if (!tokens_.Is(kComma) || !StartsDays(tokens_, 1)) return false;
    size_t ahead = 2;
    while (StartsDays(tokens_, ahead) || tokens_.Is(kTo, ahead) || tokens_.Is(kAnd, ahead) ||
           tokens_.Is(kComma, ahead)) {
      ++ahead;
    }
    return tokens_.Is(kEnd, ahead);
  }

  absl::Status ReadTrailingDays() {
    if (state_ == kClosed && StartsDays(tokens_, 1)) tokens_.Take(kColon);
    if (OnlyDaysFollowComma()) tokens_.Next();
    // In "11:00-22:00 Mo off", the day begins another rule.
    if (!state_ && StartsDays(tokens_) && tokens_.Is(kClosed, 1) && !StartsClosing(1)) {
      ends_before_days_ = true;
      return absl::OkStatus();
    }
    const bool in_brackets = StartsDays(tokens_, 1) && tokens_.Take(kLeftRound);
    if (!StartsDays(tokens_)) return absl::OkStatus();
    days_are_last_ = true;
    const size_t start = tokens_.position();
    RETURN_IF_ERROR(ReadDays());
    if (in_brackets)
      return tokens_.Take(kRightRound) ? absl::OkStatus() : RefuseUnexpected(tokens_);
    const size_t gap = tokens_.Is(kColon) || tokens_.Is(kTo) ? 1 : 0;
    if (!StartsBody(tokens_, gap) || StartsClosing()) return absl::OkStatus();

    // In "closed Sunday, Mon-Sat 9am-5pm", the days after the comma begin another rule.
    tokens_.MoveTo(start);
    if (commas_ != 1) {
      return tokens_.Refuse(
          "these days could belong to what is before or after them; put \";\" between the rules");
    }
    rule_.days.reset();
    return ReadDays(/*most_commas=*/0);
  }

  void ReadNotes() {
    while (true) {
      if (tokens_.Take(kMightDiffer)) {
        might_differ_ = true;
      } else if (tokens_.Take(kHolidayHours)) {
        holiday_hours_ = true;
      } else if (!tokens_.Take(kComment) && !tokens_.Take(kHolidayName) && !TakeBracketedNote()) {
        return;
      }
      has_note_ = true;
    }
  }

  // "(last orders 21:30)". What names a day may change the week, so it is no mere note.
  bool TakeBracketedNote() {
    if (!tokens_.Is(kLeftRound)) return false;
    size_t ahead = 1;
    bool holiday_hours = false;
    for (; !tokens_.Is(kRightRound, ahead); ++ahead) {
      if (tokens_.Is(kEnd, ahead) || tokens_.Is(kDay, ahead) || tokens_.Is(kDayGroup, ahead)) {
        return false;
      }
      holiday_hours |= tokens_.Is(kHolidayHours, ahead);
    }
    holiday_hours_ |= holiday_hours;
    tokens_.MoveTo(tokens_.position() + ahead + 1);
    return true;
  }

  // Decides what the parts that were read say together.
  absl::Status Settle(bool follows_dayless) {
    const Times& times = rule_.times;
    if (rule_.season && rule_.season->all()) rule_.season.reset();
    if (!rule_.names_days) rule_.days.set();
    rule_.is_prose |= times.twelve_hour;
    rule_.may_be_remark = has_note_ && !state_;
    rule_.says_more |=
        has_note_ || holiday_name_ || rule_.season || times.vague || times.may_run_on;

    const bool selects = rule_.names_days || rule_.season;
    const bool bare = times.empty() && !state_ && !has_note_ && !holiday_name_;
    if (state_ == kNull || bare) {
      if (source_ == Source::kPerson || (bare && (follows_dayless || !selects))) {
        tokens_.MoveTo(start_);
        return tokens_.Refuse(R"(times are missing; give them, or "closed" or "unknown")");
      }
      if (state_ == kNull || rule_.is_list_item || source_ == Source::kEntry) {
        rule_.state = State::kSilent;
        return absl::OkStatus();
      }
    }

    // Google shows the coming week, so what it says of a holiday need not hold on other weeks.
    if (holiday_hours_ || (holiday_name_ && state_ == kClosed && !might_differ_)) {
      rule_.state = State::kUnknown;
    } else if (state_ == kClosed) {
      rule_.state = times.vague ? State::kUnknown : State::kClosed;
    } else if (state_ == kUnknown) {
      rule_.state = State::kUnknown;
      rule_.says_more |= !times.empty();
    } else if (times.empty()) {
      // "We-Sa" and "Su open" say that it opens, but not when.
      rule_.state = selects ? State::kUnknown : State::kSilent;
      rule_.says_more = true;
    }
    // `|| "by appointment"` tells of the times at which the doors are shut.
    if (rule_.joint == Joint::kFallback && has_note_ && state_ != kOpen)
      rule_.state = State::kSilent;
    return absl::OkStatus();
  }

  Tokens& tokens_;
  const Source source_;
  Rule& rule_;
  const size_t start_;
  std::optional<Kind> state_;  // The word for its state, if it has one.
  int commas_ = 0;             // In the last list of days.
  bool days_are_last_ = false;
  bool ends_before_days_ = false;
  bool has_note_ = false;
  bool holiday_name_ = false;
  bool might_differ_ = false;
  bool holiday_hours_ = false;
};

Joint TakeJoint(Tokens& tokens) {
  Joint joint = Joint::kSemicolon;
  for (bool first = true; EndsRule(tokens) && !tokens.Is(kEnd); first = false) {
    const Kind kind = tokens.Next().kind;
    if ((kind == kComma || kind == kAnd) && first) joint = Joint::kComma;
    if (kind == kFallback) joint = Joint::kFallback;
  }
  return joint;
}

}  // namespace

absl::Status ReadRules(Tokens& tokens, Source source, int entry, Rules& rules) {
  bool follows_dayless = false;
  bool names_days = false;
  TakeJoint(tokens);
  for (Joint joint = Joint::kSemicolon; !tokens.Is(kEnd); joint = TakeJoint(tokens)) {
    Rule& rule = rules.emplace_back();
    rule.entry = entry;
    rule.joint = joint;
    RETURN_IF_ERROR(RuleReader(tokens, source, rule).Read(follows_dayless));
    names_days |= rule.names_days || rule.season;
    follows_dayless |= !rule.names_days && !rule.times.empty();
  }
  if (source == Source::kEntry && !names_days && !rules.empty() && rules.back().entry == entry) {
    tokens.MoveTo(0);
    return tokens.Refuse("they do not begin with a day, such as Monday");
  }
  return absl::OkStatus();
}

}  // namespace maitre::hours_text
