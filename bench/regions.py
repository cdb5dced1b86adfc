#!/usr/bin/env python3
"""How few listings a new region needs, and whether the audit's first calls beat calls at random.

Usage: regions.py DATA_DIR [--city CITY] [--shift MINUTES] [--abroad] [--calls]

The data is in Yelp's 2015 form. One city is held out, and all its hours are moved later. Its
restaurants are put in an order by a hash of their ids. The first 300 may give their listings, and
the rest are the test. The rest of its state stays as it is, so the model has to find the city.
Some restaurants at home are held out too, to show whether the city's listings harm them.

With --abroad the city also loses its state and its coordinates, its long days get a break in the
afternoon, and the letters of its names and reviews are swapped, so that no word is known.

Errors are worked out here from the answers, with none of the engine's own evaluation code.
"""

import argparse
import hashlib
import json
import random
import string
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev

from harness import Record, Server, read_records, scratch_server
from listings import HOURS, answered_hours, open_hours

LISTINGS = (30, 100, 300)
CALLS = (10, 30)
RANDOM_DRAWS = 5
TESTED_AT_HOME = 400

DAY = 24 * 60
BREAK = (16 * 60, 19 * 60 + 30)
OTHER_LETTERS = str.maketrans(
    string.ascii_letters,
    "ecdfighjoklmnpuqrstvawxzyb" + "ecdfighjoklmnpuqrstvawxzyb".upper(),
)

# A day's name, and the clock times at which it opens and closes.
Interval = tuple[str, str, str]


def minutes_of(clock: str) -> int:
    return 60 * int(clock[:-3]) + int(clock[-2:])


def clock_of(minutes: int) -> str:
    return f"{minutes % DAY // 60:02}:{minutes % 60:02}"


def week_of(business: Record, shift: int = 0, with_break: bool = False) -> list[Interval]:
    """Its listed hours, `shift` minutes later."""
    week = []
    for day, times in business["hours"].items():
        opens, closes = (minutes_of(times[end]) + shift for end in ("open", "close"))
        closes += DAY * (closes <= opens)
        breaks = with_break and opens < BREAK[0] and BREAK[1] < closes < opens + DAY
        parts = [(opens, BREAK[0]), (BREAK[1], closes)] if breaks else [(opens, closes)]
        week += [(day, clock_of(start), clock_of(end)) for start, end in parts]
    return week


def hours_field(week: Sequence[Interval]) -> dict[str, str]:
    return {
        day: ",".join(f"{opens}-{closes}" for each, opens, closes in week if each == day)
        for day, _, _ in week
    }


def moved_abroad(business: Record) -> Record:
    kept = {field: business[field] for field in ("business_id", "categories", "city", "hours")}
    return kept | {"name": business["name"].translate(OTHER_LETTERS)}


def gain(before: Sequence[float], after: Sequence[float]) -> str:
    """In points, with the half-width of a 95% interval over the restaurants."""
    gains = [100 * (a - b) for a, b in zip(before, after, strict=True)]
    return f"{mean(gains):.2f} ± {1.96 * stdev(gains) / len(gains) ** 0.5:.2f}"


@dataclass
class Trial:
    """Restaurants are named by their ids."""

    server: Server
    businesses: dict[str, Record]
    weeks: dict[str, list[Interval]]
    home: list[str]
    home_test: list[str]
    local: list[str]
    local_test: list[str]

    def train(self, listed: Sequence[str]) -> None:
        """Trains with the hours of these restaurants, and of no others."""
        hours = {id: hours_field(self.weeks[id]) for id in listed}
        # With no place marked as closed, training reads the reviews of the listed ones alone.
        records = (
            each | {"hours": hours.get(id, {}), "open": True}
            for id, each in self.businesses.items()
        )
        self.server.load("data", records)
        self.server.run("train", "hours", "--dataset", "data")

    def answers(self, ids: Sequence[str]) -> list[Record]:
        return self.server.run("hours", "--", *ids)

    def errors(self, answers: Sequence[Record]) -> list[float]:
        return [
            len(answered_hours(each) ^ open_hours(self.weeks[each["businessId"]])) / HOURS
            for each in answers
        ]

    def local_errors(self, listed: Sequence[str]) -> list[float]:
        self.train(listed)
        return self.errors(self.answers(self.local_test))


def claim_of(answers: Sequence[Record]) -> str:
    unfamiliar = mean(bool(each["unfamiliar"]) for each in answers)
    expected = [each["expectedError"] for each in answers if "expectedError" in each]
    return f"{unfamiliar:.0%} unfamiliar" + (f", {mean(expected):.2%} expected" if expected else "")


def measure_listings(trial: Trial) -> None:
    general = trial.local_errors(trial.home)
    at_home = trial.errors(trial.answers(trial.home_test))
    print(
        f"general model: {mean(general):.2%} wrong on {len(general)} restaurants, and"
        f" {mean(at_home):.2%} on {len(at_home)} at home"
    )
    for count in LISTINGS:
        alone = trial.local_errors(trial.local[:count])
        trial.train(trial.home + trial.local[:count])
        answers = trial.answers(trial.local_test)
        both = trial.errors(answers)
        print(
            f"{count} listings: {mean(both):.2%} wrong ({claim_of(answers)}), and {mean(alone):.2%}"
            f" alone; gain over alone {gain(alone, both)}, over general {gain(general, both)},"
            f" at home {gain(at_home, trial.errors(trial.answers(trial.home_test)))}",
            flush=True,
        )


def first_calls(trial: Trial) -> list[str]:
    """The restaurants that may give their listings, in the order that the audit says to call."""
    trial.train(trial.home)
    # The audit must choose among the same restaurants as the random draws do.
    renamed = {"hours": {}, "open": True, "city": "Callable"}
    trial.server.load("data", (trial.businesses[id] | renamed for id in trial.local))
    request = urllib.request.Request(
        f"http://{trial.server.http_address}/maitre.v1.PredictionService/AuditHours",
        json.dumps({"newRegion": "Callable", "limit": max(CALLS)}).encode(),
        {"Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as findings:
        return [json.loads(line)["business"]["businessId"] for line in findings]


def measure_calls(trial: Trial) -> None:
    chosen = first_calls(trial)
    for count in CALLS:
        draws = [random.Random(seed).sample(trial.local, count) for seed in range(RANDOM_DRAWS)]
        first, *others = (
            mean(trial.local_errors(trial.home + calls)) for calls in (chosen[:count], *draws)
        )
        print(
            f"{count} calls: {first:.2%} wrong by the audit's order, and {mean(others):.2%}"
            f" at random (from {min(others):.2%} to {max(others):.2%})",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--city", default="Charlotte")
    parser.add_argument("--shift", type=int, default=120, help="in minutes")
    parser.add_argument("--abroad", action="store_true", help="make the city foreign")
    parser.add_argument("--calls", action="store_true", help="measure the first calls instead")
    options = parser.parse_args()

    listed = {b["business_id"]: b for b in read_records(options.folder, "business") if b["hours"]}
    ids = sorted(listed, key=lambda id: hashlib.sha256(id.encode()).digest()[::-1])
    city = [id for id in ids if listed[id]["city"] == options.city]
    home = [id for id in ids if listed[id]["city"] != options.city]
    if min(len(city), len(home)) < 2 * TESTED_AT_HOME:
        parser.error(f"{options.city} and the rest each need {2 * TESTED_AT_HOME} listings")
    weeks = {id: week_of(listed[id]) for id in home}
    weeks |= {id: week_of(listed[id], options.shift, options.abroad) for id in city}
    foreign = set(city if options.abroad else ())
    listed |= {id: moved_abroad(listed[id]) for id in foreign}
    reviews = (
        each | {"text": each["text"].translate(OTHER_LETTERS)}
        if each["business_id"] in foreign
        else each
        for each in read_records(options.folder, "review")
        if each["business_id"] in listed
    )
    with scratch_server() as server:
        server.load("data", listed.values())
        server.load("data", reviews)
        trial = Trial(
            server,
            listed,
            weeks,
            home=home[TESTED_AT_HOME:],
            home_test=home[:TESTED_AT_HOME],
            local=city[: max(LISTINGS)],
            local_test=city[max(LISTINGS) :],
        )
        (measure_calls if options.calls else measure_listings)(trial)


if __name__ == "__main__":
    main()
