#!/usr/bin/env python3
"""How few listings a new region needs, and whether the audit's first calls beat calls at random.

Usage: regions.py DATA_DIR [--city CITY] [--shift MINUTES] [--calls]

The data is in Yelp's 2015 form. One city is held out, and all its hours are moved later. Its
restaurants are put in an order by a hash of their ids. The first 300 may give their listings, and
the rest are the test. The rest of its state stays as it is, so the model has to find the city.

Errors are worked out here from the answers, with none of the engine's own evaluation code.
"""

import argparse
import hashlib
import json
import random
import statistics
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Record, Server, read_records, scratch_server
from listings import HOURS, answered_hours, open_hours

LISTINGS = (30, 100, 300)
CALLS = (10, 30)
RANDOM_DRAWS = 5


def moved(clock: str, minutes: int) -> str:
    hour, minute = divmod((60 * int(clock[:-3]) + int(clock[-2:]) + minutes) % (24 * 60), 60)
    return f"{hour:02}:{minute:02}"


def shifted(business: Record, minutes: int) -> Record:
    hours = {
        day: {end: moved(clock, minutes) for end, clock in times.items()}
        for day, times in business["hours"].items()
    }
    return {**business, "hours": hours}


def mean_and_margin(values: Sequence[float]) -> str:
    """As percentages, with the half-width of a 95% interval."""
    margin = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    return f"{100 * statistics.mean(values):.2f} ± {100 * margin:.2f}"


@dataclass
class Trial:
    server: Server
    businesses: list[Record]
    home: list[Record]
    local: list[Record]
    test: list[Record]

    def train(self, listed: Sequence[Record]) -> None:
        """Trains with the hours of these restaurants, and of no others."""
        hours = {each["business_id"]: each["hours"] for each in listed}
        records = ({**b, "hours": hours.get(b["business_id"], {})} for b in self.businesses)
        self.server.load("data", records)
        self.server.run("train", "hours", "--dataset", "data")

    def errors(self, listed: Sequence[Record]) -> tuple[list[float], bool]:
        """Each test restaurant's error after training on these, and whether any is unfamiliar."""
        self.train(listed)
        answers = self.server.run("hours", "--", *(each["business_id"] for each in self.test))
        weeks = (
            open_hours((day, t["open"], t["close"]) for day, t in each["hours"].items())
            for each in self.test
        )
        errors = [len(answered_hours(a) ^ w) / HOURS for a, w in zip(answers, weeks, strict=True)]
        return errors, any("REGION" in answer["unfamiliar"] for answer in answers)


def measure_listings(trial: Trial) -> None:
    general, _ = trial.errors(trial.home)
    print(f"general model: {statistics.mean(general):.2%} wrong on {len(general)} restaurants")
    for count in LISTINGS:
        alone, _ = trial.errors(trial.local[:count])
        both, unfamiliar = trial.errors(trial.home + trial.local[:count])
        gains = [
            mean_and_margin([a - b for a, b in zip(other, both, strict=True)])
            for other in (alone, general)
        ]
        print(
            f"{count} listings: {statistics.mean(both):.2%} wrong, and {statistics.mean(alone):.2%}"
            f" alone; gain over alone {gains[0]}, over general {gains[1]}; unfamiliar: {unfamiliar}"
        )


def first_calls(trial: Trial, city: str) -> list[Record]:
    """The restaurants that may give their listings, in the order that the audit says to call."""
    trial.train(trial.home)
    local = {each["business_id"]: each for each in trial.local}
    # The audit must choose among the same restaurants as the random draws do.
    others = (b for b in trial.businesses if b["city"] == city and b["business_id"] not in local)
    trial.server.load("data", ({**each, "hours": {}, "city": "Elsewhere"} for each in others))
    request = urllib.request.Request(
        f"http://{trial.server.http_address}/maitre.v1.PredictionService/AuditHours",
        json.dumps({"newRegion": city, "limit": max(CALLS)}).encode(),
        {"Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as findings:
        return [local[json.loads(line)["business"]["businessId"]] for line in findings]


def measure_calls(trial: Trial, city: str) -> None:
    chosen = first_calls(trial, city)
    reachable = [each for each in trial.local if each["open"]]
    for count in CALLS:
        draws = [random.Random(seed).sample(reachable, count) for seed in range(RANDOM_DRAWS)]
        first, *others = (
            statistics.mean(trial.errors(trial.home + calls)[0])
            for calls in (chosen[:count], *draws)
        )
        print(
            f"{count} calls: {first:.2%} wrong by the audit's order, and {statistics.mean(others):.2%}"
            f" at random (from {min(others):.2%} to {max(others):.2%})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--city", default="Charlotte")
    parser.add_argument("--shift", type=int, default=120, help="in minutes")
    parser.add_argument("--calls", action="store_true", help="measure the first calls instead")
    options = parser.parse_args()

    businesses = list(read_records(options.folder, "business"))
    listed = [each for each in businesses if each["hours"]]
    city = [shifted(each, options.shift) for each in listed if each["city"] == options.city]
    city.sort(key=lambda each: hashlib.sha256(each["business_id"].encode()).digest()[::-1])
    if len(city) < 2 * max(LISTINGS):
        parser.error(f"{options.city} has {len(city)} listings, and needs {2 * max(LISTINGS)}")
    home = [each for each in listed if each["city"] != options.city]
    with scratch_server() as server:
        server.run("import", "data", options.folder)
        trial = Trial(server, businesses, home, city[: max(LISTINGS)], city[max(LISTINGS) :])
        if options.calls:
            measure_calls(trial, options.city)
        else:
            measure_listings(trial)


if __name__ == "__main__":
    main()
