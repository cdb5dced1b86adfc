#!/usr/bin/env python3
"""How many opening_hours values import, and how their weeks compare with the npm package's.

Usage: osm_hours.py VALUES [--list]

VALUES has one JSON string on each line. First run `npm ci` in tests/integration/osm. Weeks are
compared to the minute. With --list, each value that does not agree is printed under its kind.
"""

import argparse
import json
import os
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import Record, Server, scratch_server

DAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"]
DAY = 24 * 60
WEEK = 7 * DAY
BENCH = Path(__file__).parent
REFUSED = "Maitre refuses it"
REFUSED_BY_BOTH = "both refuse it"


@dataclass
class Week:
    """Minutes from Monday 00:00."""

    open: set[int]
    unknown: set[int]


def minutes(start: int, end: int) -> set[int]:
    return {at % WEEK for at in range(start, end)}


def reference_weeks(values: list[str]) -> list[Week | None]:
    modules = BENCH.parent / "tests/integration/osm/node_modules"
    output = subprocess.run(
        ["node", BENCH / "osm_weeks.js"],
        input="\n".join(map(json.dumps, values)),
        env=os.environ | {"TZ": "UTC", "NODE_PATH": str(modules)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    weeks: list[Week | None] = []
    for stretches in map(json.loads, output.splitlines()):
        week = Week(set(), set())
        for start, end, unknown in stretches or ():
            (week.unknown if unknown else week.open).update(minutes(start, end))
        weeks.append(None if stretches is None else week)
    return weeks


def import_values(server: Server, values: list[str]) -> list[Record | None]:
    """The business that each value gives, or None if an import refuses it."""
    file = server.scratch / "values.json"
    lines = [json.dumps({"business_id": str(i), "opening_hours": v}) for i, v in enumerate(values)]
    file.write_text("\n".join(lines))
    server.run("import", "values", file, "--skip-bad-rows")
    stored = {each["businessId"]: each for each in server.run("export", "values")}

    def checked(i: int) -> Record | None:
        business = stored.get(str(i))
        if business and business.get("hours"):
            return business
        file.write_text(lines[i])
        return business if server.run("import", "values", file, "--dry-run", check=False) else None

    return [checked(i) for i in range(len(values))]


def shifts(business: Record) -> list[tuple[int, int, int]]:
    """For each shift: when it opens, when it closes, and the midnight that ends its day."""
    found = []
    for each in business.get("hours", ()):
        opens, closes = (
            60 * int(each[end][:2]) + int(each[end][3:]) for end in ("opens", "closes")
        )
        start = DAYS.index(each["day"]) * DAY
        found.append((start + opens, start + closes + DAY * (closes <= opens), start + DAY))
    return found


def kind_of(server: Server, value: str, business: Record | None, theirs: Week | None) -> str:
    """Each cause accounts for certain minutes, and a difference must have no others."""
    if business is None:
        return REFUSED if theirs else REFUSED_BY_BOTH
    if theirs is None:
        return "only the package refuses it"
    days = [DAYS.index(day) * DAY for day in business.get("unknownDays", ())]
    ours = Week(
        set().union(*(minutes(opens, closes) for opens, closes, _ in shifts(business))),
        set().union(*(minutes(start, start + DAY) for start in days)),
    )
    if not ours.open and not ours.unknown and not business.get("neverOpen"):
        ours.unknown = minutes(0, WEEK)
    left = (ours.open ^ theirs.open) | (ours.unknown ^ theirs.unknown)
    if not left:
        return "agree"

    spills = set().union(*(minutes(midnight, closes) for _, closes, midnight in shifts(business)))
    nights = set().union(*(minutes(start + DAY, start + DAY + DAY // 3) for start in days))
    open_days = {midnight - DAY for _, _, midnight in shifts(business)}
    closed_days = set(range(0, WEEK, DAY)) - open_days - set(days)
    after_closed = set().union(*(minutes(day + DAY, day + DAY + DAY // 3) for day in closed_days))
    causes = {
        "the package gives the hours after midnight to the next day's rule": (
            spills - theirs.open - theirs.unknown | after_closed & theirs.open if spills else set()
        ),
        "a day with no fixed times is unknown as a whole": ours.unknown | nights if days else set(),
        "times with a comment are open, not unknown": theirs.unknown if '"' in value else set(),
        "the package guesses an end after a last time with +": (
            theirs.unknown if "+" in value else set()
        ),
    }
    found = []
    for cause, accounted in causes.items():
        if left & accounted:
            found.append(cause)
            left -= accounted
    if not left:
        return found[-1]
    update = server.run("update", "values", business["businessId"], "--hours", value, check=False)
    return "a slip is mended" if update and update[0].get("warnings") else "other"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("values", type=Path)
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    values = [v for v in map(json.loads, options.values.read_text().splitlines()) if v.strip()]

    kinds = defaultdict(list)
    with scratch_server() as server:
        businesses = import_values(server, values)
        for value, business, theirs in zip(
            values, businesses, reference_weeks(values), strict=True
        ):
            kinds[kind_of(server, value, business, theirs)].append(value)

    imported = sum(business is not None for business in businesses)
    print(f"{imported} of {len(values)} values import ({imported / len(values):.2%})")
    for kind, listed in sorted(kinds.items(), key=lambda item: -len(item[1])):
        print(f"{len(listed):6}  {kind}")
        for value in listed if options.list and kind != "agree" else ():
            print(" " * 10 + json.dumps(value, ensure_ascii=False))


if __name__ == "__main__":
    main()
