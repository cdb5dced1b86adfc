#include "engine/records/hours_text/ordinary_week.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/quoted.h"
#include "base/status.h"

namespace maitre::hours_text {
namespace {

using Joint = Rule::Joint;
using State = Rule::State;

constexpr int kDays = Week::kDays;
constexpr size_t kMostShiftsPerDay = 100;
constexpr size_t kMostPauses = 50;  // Times that are "off".
constexpr size_t kMostSeasonalRules = 64;
// Hours that hold for less than four weeks are those of an event.
constexpr size_t kShortestSeason = 28;

absl::Status Refuse(const Rule& rule, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("hours ", Quoted(rule.written), " ", cause));
}

// In OpenStreetMap's notation a rule with no days is about all seven, but nobody who puts one after
// a rule with days means that. In "Tu-Su 11:00-14:30; 18:00-22:00" it is a second shift, and in "Mo
// off; 11:00-22:00" it is about the other days. Returns whether there was such a rule.
bool GiveDaysToDayless(Rules& rules) {
  bool mended = false;
  const Rule* last_open = nullptr;
  Days named;
  Days closed_since;
  for (Rule& rule : rules) {
    const bool follows_days = named.any() || (last_open != nullptr && last_open->says_more &&
                                              (last_open->names_days || last_open->season));
    if (rule.names_days || rule.season) {
      if (!rule.season) named |= rule.days;
      if (!rule.season && rule.state == State::kClosed && rule.times.empty()) {
        closed_since |= rule.days;
      }
    } else if (follows_days && rule.state == State::kUnknown) {
      rule.days = ~named;
    } else if (follows_days && rule.state == State::kClosed && rule.joint != Joint::kFallback) {
      rule.says_more |= rule.times.empty();  // The hours before it are those of better times.
    } else if (follows_days && rule.state == State::kOpen && rule.joint != Joint::kFallback) {
      mended = true;
      if (last_open == nullptr ||
          (!named.all() && Overlap(last_open->times.shifts, rule.times.shifts))) {
        rule.days = ~named;
      } else {
        rule.days = last_open->days & ~closed_since;
        rule.season = last_open->season;
        rule.always_adds = true;
      }
      rule.says_more |= rule.days.none() || rule.season;
    }
    if (rule.state == State::kOpen) {
      last_open = &rule;
      closed_since.reset();
    }
  }
  return mended;
}

void Insert(const Shift& shift, Shifts& shifts) {
  const auto place = std::ranges::lower_bound(shifts, shift);
  if (place == shifts.end() || *place != shift) shifts.insert(place, shift);
}

void Subtract(const Shift& pause, Shifts& shifts) {
  Shifts left;
  for (const Shift& shift : shifts) {
    if (shift.opens < pause.opens) Insert({shift.opens, std::min(shift.closes, pause.opens)}, left);
    if (shift.closes > pause.closes) {
      Insert({std::max(shift.opens, pause.closes), shift.closes}, left);
    }
  }
  shifts = std::move(left);
}

void JoinOverlapping(Shifts& shifts) {
  Shifts joined;
  for (const Shift& shift : shifts) {
    if (joined.empty() || shift.opens > joined.back().closes) joined.push_back(shift);
    joined.back().closes = std::max(joined.back().closes, shift.closes);
  }
  shifts = std::move(joined);
}

bool AlwaysAdds(const Rule& rule, const Rule& earlier) {
  return rule.always_adds || rule.joint == Joint::kFallback || rule.entry != earlier.entry ||
         (rule.is_list_item && earlier.is_list_item);
}

// A week as the rules so far have left it.
class WeekBuilder {
 public:
  explicit WeekBuilder(Source source) : source_(source) {}

  absl::Status Apply(const Rule& rule) {
    const bool slip = IsSlip(rule);
    mended_slip_ |= slip;
    for (int day = 0; day < kDays; ++day) {
      if (!rule.days[day]) continue;
      if (rule.state == State::kOpen) RETURN_IF_ERROR(Open(rule, day, slip));
      if (rule.state == State::kClosed) RETURN_IF_ERROR(Close(rule, day));
      if (rule.state == State::kUnknown && (rule.joint != Joint::kFallback || !latest_[day])) {
        Reset(day, rule);
        week_.unknown.set(day);
      }
    }
    const auto too_many = [](const Shifts& shifts) { return shifts.size() > kMostShiftsPerDay; };
    if (std::ranges::none_of(week_.shifts, too_many)) return absl::OkStatus();
    return Refuse(rule, absl::StrCat("pass the limit of ", kMostShiftsPerDay, " shifts in a day"));
  }

  Outcome Finish() const {
    Outcome outcome = {.week = {}, .mended_slip = mended_slip_};
    OrdinaryWeek& week = outcome.week;
    week.unknown = week_.unknown;
    for (int day = 0; day < kDays; ++day) {
      if (week.unknown[day]) continue;
      const int next = (day + 1) % kDays;
      for (Shift shift : week_.shifts[day]) {
        // What an interval cannot hold, as of "Fr 10:00-38:00", goes to the next day.
        if (shift.opens >= kMinutesPerDay || shift.closes - shift.opens > kMinutesPerDay) {
          const Shift rest = {std::max(shift.opens - kMinutesPerDay, 0),
                              shift.closes - kMinutesPerDay};
          if (!week.unknown[next]) Insert(rest, week.shifts[next]);
          shift.closes = kMinutesPerDay;
        }
        if (shift.opens < shift.closes) Insert(shift, week.shifts[day]);
      }
    }
    for (int day = 0; day < kDays; ++day) {
      week.closed[day] = latest_[day] != nullptr && !week.unknown[day] && week.shifts[day].empty();
    }
    return outcome;
  }

 private:
  void Reset(int day, const Rule& rule) {
    week_.shifts[day].clear();
    week_.unknown.reset(day);
    latest_[day] = &rule;
  }

  // Whether a rule is for other times of a day than the earlier one for that day.
  bool IsOtherShift(const Rule& rule, int day) const {
    return latest_[day] != nullptr && rule.season == latest_[day]->season &&
           !week_.shifts[day].empty() && !Overlap(week_.shifts[day], rule.times.shifts);
  }

  // Whether ";" stands where "," was meant: nothing would be left of the lunch in "Mo-Fr
  // 12:00-14:00; Mo-Sa 18:00-22:00".
  bool IsSlip(const Rule& rule) const {
    if (rule.state != State::kOpen || rule.joint != Joint::kSemicolon) return false;
    for (int day = 0; day < kDays; ++day) {
      if (rule.days[day] && IsOtherShift(rule, day) && !AlwaysAdds(rule, *latest_[day]) &&
          (latest_[day]->days & ~rule.days).none()) {
        return true;
      }
    }
    return false;
  }

  absl::Status Open(const Rule& rule, int day, bool slip) {
    ASSIGN_OR_RETURN(const bool adds, Adds(rule, day, slip));
    // `10:00-22:00; Mo 12:00-14:00 "lunch"` may give all of Monday's hours, or tell of some.
    const bool in_doubt =
        !adds && rule.may_be_remark && Overlap(week_.shifts[day], rule.times.shifts);
    if (!adds) Reset(day, rule);
    latest_[day] = &rule;
    if (rule.times.vague || in_doubt) week_.unknown.set(day);
    for (const Shift& shift : rule.times.shifts) Insert(shift, week_.shifts[day]);
    if (rule.joint == Joint::kFallback) JoinOverlapping(week_.shifts[day]);
    return absl::OkStatus();
  }

  // Whether a rule adds to the hours that a day has so far. If not, it takes their place.
  absl::StatusOr<bool> Adds(const Rule& rule, int day, bool slip) const {
    const Rule* earlier = latest_[day];
    if (earlier == nullptr) return false;
    if (rule.entry == earlier->entry && earlier->state == State::kUnknown && !earlier->says_more) {
      return false;
    }
    if (AlwaysAdds(rule, *earlier)) return true;
    if (rule.joint == Joint::kComma) {
      // "Daily 11am-10pm, Sun 12pm-8pm" makes an exception of Sunday.
      return !(rule.is_prose || earlier->is_prose) ||
             !Overlap(week_.shifts[day], rule.times.shifts);
    }
    if (!IsOtherShift(rule, day)) return false;
    if (slip || !rule.times.twelve_hour) return slip;
    return Refuse(rule, absl::StrCat("could add to ", Quoted(earlier->written),
                                     " or take its place; name each day once, with all its times"));
  }

  absl::Status Close(const Rule& rule, int day) {
    if (rule.joint == Joint::kFallback) return absl::OkStatus();
    for (const Shift& pause : rule.times.shifts) {
      for (const int offset : {-1, 0, 1}) {
        Subtract({pause.opens - offset * kMinutesPerDay, pause.closes - offset * kMinutesPerDay},
                 week_.shifts[(day + offset + kDays) % kDays]);
      }
    }
    if (!rule.times.empty()) return absl::OkStatus();

    // A list may have an item for each of a day's meals, of which only one is closed.
    const Rule* earlier = latest_[day];
    if (earlier == nullptr || earlier->state != State::kOpen ||
        !(rule.always_adds || (rule.is_list_item && earlier->is_list_item))) {
      Reset(day, rule);
    } else if (source_ == Source::kPerson) {
      return Refuse(rule, absl::StrCat("contradict ", Quoted(earlier->written)));
    }
    return absl::OkStatus();
  }

  const Source source_;
  OrdinaryWeek week_;
  std::array<const Rule*, kDays> latest_ = {};  // The last rule that gave each day its state.
  bool mended_slip_ = false;
};

// `in_force` has a bit for each rule with a season, in order.
absl::StatusOr<Outcome> WeekWith(const Rules& rules, uint64_t in_force, Source source) {
  WeekBuilder builder(source);
  for (const Rule& rule : rules) {
    if (rule.season && (std::exchange(in_force, in_force >> 1) & 1) == 0) continue;
    RETURN_IF_ERROR(builder.Apply(rule));
  }
  return builder.Finish();
}

// Days of the year on which the same rules are in force.
struct Period {
  Season days;
  uint64_t in_force = 0;
};

// Those of at least a week, with the periods of earlier seasons first.
std::vector<Period> PeriodsOf(absl::Span<const Season* const> seasons) {
  std::vector<Period> periods = {{~Season(), 0}};
  for (size_t i = 0; i < seasons.size(); ++i) {
    std::vector<Period> parts;
    for (const Period& period : periods) {
      parts.push_back({period.days & *seasons[i], period.in_force | uint64_t{1} << i});
      parts.push_back({period.days & ~*seasons[i], period.in_force});
    }
    std::erase_if(parts, [](const Period& part) { return part.days.count() < kDays; });
    periods = std::move(parts);
  }
  return periods;
}

absl::StatusOr<Outcome> LongestOpenWeek(const Rules& rules, absl::Span<const Season* const> seasons,
                                        Source source) {
  std::vector<std::pair<Outcome, size_t>> weeks;  // With the number of days on which each holds.
  for (const Period& period : PeriodsOf(seasons)) {
    ASSIGN_OR_RETURN(const Outcome outcome, WeekWith(rules, period.in_force, source));
    const OrdinaryWeek& week = outcome.week;
    if (week.unknown.none() && std::ranges::all_of(week.shifts, &Shifts::empty)) continue;
    const auto same =
        std::ranges::find_if(weeks, [&](const auto& each) { return each.first.week == week; });
    (same == weeks.end() ? weeks.emplace_back(outcome, 0) : *same).second += period.days.count();
  }
  const auto longest = std::ranges::max_element(weeks, {}, &std::pair<Outcome, size_t>::second);
  if (longest != weeks.end() && longest->second >= kShortestSeason) return longest->first;
  return WeekWith(rules, 0, source);
}

}  // namespace

absl::StatusOr<Outcome> OrdinaryWeekOf(Rules& rules, Source source) {
  const bool mended = GiveDaysToDayless(rules);
  std::vector<const Season*> seasons;
  size_t pauses = 0;
  for (const Rule& rule : rules) {
    if (rule.state == State::kClosed) pauses += rule.times.shifts.size();
    if (pauses > kMostPauses) {
      return Refuse(rule, absl::StrCat("pass the limit of ", kMostPauses, " times that are off"));
    }
    if (!rule.season) continue;
    seasons.push_back(&*rule.season);
    if (seasons.size() > kMostSeasonalRules) {
      return Refuse(rule,
                    absl::StrCat("pass the limit of ", kMostSeasonalRules, " rules with dates"));
    }
  }
  absl::StatusOr<Outcome> outcome =
      seasons.empty() ? WeekWith(rules, 0, source) : LongestOpenWeek(rules, seasons, source);
  if (outcome.ok()) outcome->mended_slip |= mended;
  return outcome;
}

}  // namespace maitre::hours_text
