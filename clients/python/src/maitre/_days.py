"""The days of an inferred week, as plain Python values."""

from dataclasses import dataclass
from datetime import time
from typing import Literal

from maitre import v1


@dataclass(frozen=True)
class InferredDay:
    """One day of an answer about hours. What the model does not give is None, and never 0."""

    name: str
    "From Monday to Sunday."
    status: Literal["open", "closed", "withheld"]
    "A withheld day is unknown, and may well be open."
    hours: tuple[tuple[time, time], ...]
    "Each opening and closing. A closing that is not after its opening is on the next day."
    known: bool
    "Whether the request gave this day's hours. A model with no `days` does not say."
    right_probability: float | None
    "The chance that the day is right within 30 minutes at both ends, or is rightly called closed."
    closed_probability: float | None
    "The chance that the restaurant does not open on this day."
    opens: tuple[time, time] | None
    "If it does open, the range that holds its first opening 4 times in 5. It may pass midnight."
    closes: tuple[time, time] | None
    "The same for its last closing."


def _times(first: str, second: str) -> tuple[time, time]:
    return time.fromisoformat(first), time.fromisoformat(second)


def _range(span: v1.TimeRange) -> tuple[time, time] | None:
    return _times(span.earliest, span.latest) if span.earliest else None


def _day(week: v1.PredictHoursResponse, day: int) -> InferredDay:
    estimate = next((each for each in week.days if each.day == day), v1.DayEstimate())
    hours = tuple(_times(each.opens, each.closes) for each in week.intervals if each.day == day)
    withheld = week.abstained or estimate.withheld
    claimed = estimate.HasField("right_probability")
    return InferredDay(
        name=v1.Day.Name(day).title(),
        status="withheld" if withheld else "open" if hours else "closed",
        hours=hours,
        known=estimate.known,
        right_probability=estimate.right_probability if claimed else None,
        closed_probability=estimate.closed_probability if week.days else None,
        opens=_range(estimate.opens),
        closes=_range(estimate.closes),
    )


def days_of(week: v1.PredictHoursResponse) -> list[InferredDay]:
    """The seven days from Monday. Unlike `week.intervals`, they tell withheld from closed."""
    return [_day(week, day) for day in range(v1.MONDAY, v1.SUNDAY + 1)]
