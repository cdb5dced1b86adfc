#!/usr/bin/env python3
"""How well the default hours model keeps a false-open budget, and finds swapped listings.

Usage: listings.py DATA_DIR

The data is in Yelp's 2015 form. Both figures are worked out here from the command line's answers,
with none of the engine's own evaluation code.
"""

import hashlib
import random
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from pathlib import Path

from harness import Record, Server, read_records, scratch_server

DAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"]
HOURS = 168


def open_hours(intervals: Iterable[Iterable[str]]) -> set[int]:
    """The hours of the week that are open at half past, from (day, opens, closes)."""
    hours: set[int] = set()
    for day, *clocks in intervals:
        opens, closes = (60 * int(clock[:-3]) + int(clock[-2:]) for clock in clocks)
        closes += 24 * 60 * (closes <= opens)
        midnight = 24 * DAYS.index(day.upper())
        hours.update((midnight + h) % HOURS for h in range(48) if opens <= 60 * h + 30 < closes)
    return hours


def is_test(business: Record) -> bool:
    return int(hashlib.sha256(business["business_id"].encode()).hexdigest()[:8], 16) % 5 == 0


def answered_hours(answer: Record) -> set[int]:
    return open_hours((i["day"], i["opens"], i["closes"]) for i in answer["intervals"])


def hide_test_hours(server: Server, businesses: list[Record]) -> dict[str, set[int]]:
    """Removes the test restaurants' hours from the dataset "data", and gives them by id."""
    server.load("data", ({**each, "hours": {}} if is_test(each) else each for each in businesses))
    return {
        each["business_id"]: open_hours(
            (d, t["open"], t["close"]) for d, t in each["hours"].items()
        )
        for each in businesses
        if each["hours"] and is_test(each)
    }


def measure_budgets(server: Server, businesses: list[Record]) -> None:
    """Trains with the test restaurants' hours removed, and asks for them as missing ones."""
    listed = hide_test_hours(server, businesses)
    server.run("train", "hours", "--dataset", "data")
    for budget in ("100%", "5%", "2.5%"):
        wrong = false_open = 0
        for answer in server.run("hours", "--false-open", budget, *listed):
            said = answered_hours(answer)
            wrong += len(said ^ listed[answer["businessId"]])
            false_open += len(said - listed[answer["businessId"]])
        closed = sum(HOURS - len(week) for week in listed.values())
        error = wrong / HOURS / len(listed)
        print(f"budget {budget}: false-open {false_open / closed:.2%}, error {error:.2%}")


def measure_audit(server: Server, businesses: list[Record], seed: int) -> None:
    """Passes the hours of 5% of the restaurants round, trains on that, and audits it."""
    listed = [each for each in businesses if each["hours"]]
    chosen = random.Random(seed).sample(listed, len(listed) // 20)
    swapped = {each["business_id"]: chosen[i - 1]["hours"] for i, each in enumerate(chosen)}
    server.load("data", ({**b, "hours": swapped.get(b["business_id"], b["hours"])} for b in listed))
    server.run("train", "hours", "--dataset", "data")
    findings = server.run("audit", "--limit", len(listed))
    hits = [f["suspicion"] for f in findings if f["business"]["businessId"] in swapped]
    rest = sorted(f["suspicion"] for f in findings if f["business"]["businessId"] not in swapped)
    wins = sum(bisect_left(rest, hit) + bisect_right(rest, hit) for hit in hits) / 2
    print(f"audit, seed {seed}: AUC {wins / len(hits) / len(rest):.3f} on {len(hits)} swapped")


def main() -> None:
    folder = Path(sys.argv[1])
    businesses = list(read_records(folder, "business"))
    with scratch_server() as server:
        server.run("import", "data", folder)
        measure_budgets(server, businesses)
        for seed in range(5):
            measure_audit(server, businesses, seed)


if __name__ == "__main__":
    main()
