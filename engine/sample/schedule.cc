#include "engine/sample/schedule.h"

namespace maitre::sample {
namespace {

constexpr int kHour = 60;
enum { kMonday, kTuesday, kWednesday, kThursday, kFriday, kSaturday, kSunday };

// Minutes by which an owner departs from the usual time.
int Drift(Random& random) {
  constexpr int kDrifts[] = {-120, -60, -60, -30, 0, 0, 0, 0, 0, 15, 30, 60, 60, 120};
  return random.Pick(kDrifts);
}

void TakeDaysOff(Schedule& schedule, Random& random) {
  constexpr int kFirstDayOff[] = {kSunday, kSunday, kSunday, kMonday, kMonday, kTuesday, kSaturday};
  const int day = random.Pick(kFirstDayOff);
  schedule[day].clear();
  if (day == kSaturday || random.Chance(0.2)) schedule[(day + 1) % Week::kDays].clear();
}

}  // namespace

Schedule DrawSchedule(const Kind& kind, Random& random) {
  Schedule schedule;
  Shift usual = {kind.opens * kHour, kind.closes * kHour};
  if (kind.closes - kind.opens == Week::kHoursPerDay) {
    if (random.Chance(0.6)) {
      schedule.fill({usual});
      return schedule;
    }
    usual = {6 * kHour, 22 * kHour};
  }
  usual.opens += Drift(random);
  usual.closes += Drift(random);
  schedule.fill({usual});

  if (usual.closes >= 20 * kHour && random.Chance(0.6)) {
    schedule[kFriday][0].closes += random.Between(1, 2) * kHour;
    schedule[kSaturday] = schedule[kFriday];
  }
  if (random.Chance(0.3)) schedule[kSunday][0].closes -= kHour;
  if (usual.opens >= 11 * kHour && random.Chance(0.25)) {
    schedule[kSaturday][0].opens = schedule[kSunday][0].opens = 9 * kHour;  // Brunch.
  }
  if (random.Chance(kind.split_shift)) {
    for (std::vector<Shift>& day : schedule) {
      day = {{day[0].opens, 14 * kHour + 30}, {17 * kHour, day[0].closes}};
    }
  }
  // Drift can leave no time before a break, or after it.
  for (std::vector<Shift>& day : schedule) {
    std::erase_if(day, [](const Shift& shift) { return shift.closes <= shift.opens; });
  }
  if (random.Chance(kind.day_off)) TakeDaysOff(schedule, random);
  return schedule;
}

Intervals ToIntervals(const Schedule& schedule) {
  Intervals intervals;
  for (int day = 0; day < Week::kDays; ++day) {
    for (const Shift& shift : schedule[day]) {
      v1::Interval& interval = *intervals.Add();
      interval.set_day(static_cast<v1::Day>(v1::MONDAY + day));
      interval.set_opens(FormatClock(shift.opens));
      interval.set_closes(FormatClock(shift.closes));
    }
  }
  return intervals;
}

}  // namespace maitre::sample
