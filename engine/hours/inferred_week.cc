#include "engine/hours/inferred_week.h"

#include <algorithm>
#include <utility>

#include "engine/hours/decoding/decoder.h"

namespace maitre {
namespace {

v1::TimeRange ToProto(const DayEstimate::Range& range) {
  v1::TimeRange proto;
  proto.set_earliest(FormatClock(range.earliest));
  proto.set_latest(FormatClock(range.latest));
  return proto;
}

}  // namespace

InferredWeek InferredWeek::Of(SevenDays days, const KnownDays& known,
                              absl::Span<float> probabilities) {
  const WeekHours given = known.days();
  for (int day = 0; day < Week::kDays; ++day) days[day] = given[day].value_or(days[day]);
  if (!known.any()) NormaliseAlwaysOpen(days);
  InferredWeek inferred = {.days = days};
  for (int day = 0; day < Week::kDays; ++day) {
    if (given[day]) {
      known.AppendTo(inferred.intervals, day);
      continue;
    }
    const int next = (day + 1) % Week::kDays;
    const int limit = !days[next].closed() ? days[next].opens()
                      : given[next]        ? 60 * WorkingHour(0, 0)
                                           : kMinutesPerDay;
    inferred.days[day] = days[day].EndingBy(kMinutesPerDay + limit);
    inferred.days[day].AppendTo(inferred.intervals, day);
  }
  inferred.week = Week::FromIntervals(inferred.intervals);
  if (known.any()) {
    Week by_the_hour = inferred.week;
    known.Impose(by_the_hour, probabilities);
  }
  return inferred;
}

InferredWeek InferredWeek::Of(Intervals intervals) {
  InferredWeek inferred = {.intervals = std::move(intervals)};
  for (int day = 0; day < Week::kDays; ++day)
    inferred.days[day] = DayHours::Of(inferred.intervals, day);
  inferred.week = Week::FromIntervals(inferred.intervals);
  return inferred;
}

google::protobuf::RepeatedPtrField<v1::DayEstimate> InferredWeek::EstimatesToProto(
    const KnownDays& known, bool confident) const {
  google::protobuf::RepeatedPtrField<v1::DayEstimate> protos;
  for (int day = 0; estimates && day < Week::kDays; ++day) {
    const DayEstimate& estimate = (*estimates)[day];
    v1::DayEstimate& proto = *protos.Add();
    proto.set_day(static_cast<v1::Day>(v1::MONDAY + day));
    proto.set_known(known.has(proto.day()));
    if (proto.known() || confident) proto.set_right_probability(proto.known() ? 1 : estimate.right);
    proto.set_closed_probability(estimate.closed);
    proto.set_withheld(emptied[day]);
    if (!estimate.ranges) continue;
    *proto.mutable_opens() = ToProto((*estimate.ranges)[kOpening]);
    *proto.mutable_closes() = ToProto((*estimate.ranges)[kClosing]);
  }
  return protos;
}

int WithholdDays(float least, v1::PredictHoursResponse& answer) {
  int withheld = 0;
  for (v1::DayEstimate& day : *answer.mutable_days()) {
    if (day.right_probability() >= least && !day.withheld()) continue;
    day.set_withheld(true);
    ++withheld;
    Intervals& intervals = *answer.mutable_intervals();
    const auto on_that_day = [&](const v1::Interval& each) { return each.day() == day.day(); };
    intervals.erase(std::remove_if(intervals.begin(), intervals.end(), on_that_day),
                    intervals.end());
  }
  return withheld;
}

}  // namespace maitre
