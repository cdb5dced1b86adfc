#!/usr/bin/env python3
"""How often the default hours model follows what new reviews state, with no retraining.

Usage: statements.py DATA_DIR [WORDINGS]

The data is in Yelp's 2015 form. The test restaurants' hours are removed, and they are never asked
about. One in five of the others is held out of training too. Each restaurant then gets one trial:
three new reviews, in different wordings, of a fact that its present answer contradicts. Each
wording is also tried as the only review of restaurants that are otherwise the same as real ones.

WORDINGS is a file such as statement_wordings.tsv, whose first lines describe it.
"""

import random
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import Record, Server, read_records, scratch_server
from listings import DAYS, is_test

NAMES = {
    "en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "es": "lunes martes miércoles jueves viernes sábado domingo",
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "de": "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
}
PRAISE = {
    "en": "The food was very good.",
    "es": "La comida estaba muy buena.",
    "fr": "Les plats étaient très bons.",
    "de": "Das Essen war sehr gut.",
}
DATES = ["2015-01-05", "2015-01-19", "2015-02-02"]
# The times that a trial may state, in minutes after midnight.
TIMES = {"opens": range(6 * 60, 12 * 60 + 1, 30), "closes": range(19 * 60, 26 * 60 + 1, 30)}
LEAST_SHIFT = 60
LONE_TRIALS_PER_WORDING = 5

# For each open day from 0 for Monday, its first opening and last closing.
Week = dict[int, tuple[int, int]]


@dataclass(frozen=True)
class Wording:
    kind: str
    language: str
    text: str


@dataclass
class Trial:
    business_id: str
    wordings: list[Wording]
    day: int
    minute: int
    before: Week

    def review(self, wording: Wording) -> str:
        language = wording.language
        names = NAMES[language].split()
        day = names[self.day]
        days = day if day.endswith("s") else day + "s"
        days = days.lower() if language == "de" else days
        hour, minutes = divmod(self.minute % (24 * 60), 60)
        clock = f"{(hour + 11) % 12 + 1}" + (f":{minutes}" if minutes else "")
        time = {
            "en": clock + ("am" if hour < 12 else "pm"),
            "es": f"{hour}:{minutes:02}",
            "fr": f"{hour}h{minutes or ''}",
            "de": f"{hour}:{minutes} Uhr" if minutes else f"{hour} Uhr",
        }[language]
        said = wording.text.format(
            day=day,
            days=days,
            Day=day.capitalize(),
            Days=days.capitalize(),
            next=names[(self.day + 1) % 7],
            previous=names[self.day - 1],
            time=time,
            clock=clock,
        )
        return f"{PRAISE[language]} {said}"

    def has_time(self, week: Week, end: int) -> bool:
        """On the trial's day if a wording names it, and otherwise on most open days."""
        named = any("{day" in each.text.lower() for each in self.wordings)
        right = [
            times[end] == self.minute for d, times in week.items() if not named or d == self.day
        ]
        return 2 * sum(right) > len(right)

    def passed(self, after: Week) -> bool:
        kind = self.wordings[0].kind
        if kind in TIMES:
            return self.has_time(after, end=kind == "closes")
        if kind == "none":
            return self.day in after and not self.has_time(after, end=1)
        return (self.day in after) == (kind == "open")


def read_wordings(file: Path) -> list[Wording]:
    lines = file.read_text().splitlines()
    return [Wording(*line.split("\t")) for line in lines if line and not line.startswith("#")]


def ask(server: Server, ids: list[str]) -> dict[str, Week]:
    weeks: dict[str, Week] = {}
    for answer in server.run("hours", "--", *ids):
        week = weeks[answer["businessId"]] = {}
        for interval in answer["intervals"]:
            opens, closes = (
                60 * int(interval[end][:2]) + int(interval[end][3:]) for end in ("opens", "closes")
            )
            closes += 24 * 60 * (closes <= opens)
            day = DAYS.index(interval["day"])
            week[day] = (week.get(day, (opens,))[0], closes)
    return weeks


def plan(id_: str, before: Week, wordings: list[Wording], draw: random.Random) -> Trial | None:
    """A trial of a fact that the week contradicts. None if the week leaves room for none."""
    kind = wordings[0].kind
    days = [day for day in range(7) if (day in before) != (kind == "open")]
    end = kind != "opens"
    minutes = [
        minute
        for minute in TIMES.get(kind, TIMES["closes"])
        if all(abs(minute - times[end]) >= LEAST_SHIFT for times in before.values())
    ]
    if not days or not minutes:
        return None
    return Trial(id_, wordings, draw.choice(days), draw.choice(minutes), before)


def run_trials(server: Server, trials: list[Trial]) -> list[bool]:
    reviews = (
        {
            "review_id": f"{trial.business_id}-{date}",
            "business_id": trial.business_id,
            "stars": 4,
            "date": date,
            "text": trial.review(wording),
        }
        for trial in trials
        for date, wording in zip(DATES, trial.wordings, strict=False)
    )
    server.load("data", reviews)
    after = ask(server, [trial.business_id for trial in trials])
    return [trial.passed(after[trial.business_id]) for trial in trials]


def report(title: str, labels: list[str], results: list[bool]) -> None:
    total, passed = Counter(labels), Counter(a for a, ok in zip(labels, results, strict=True) if ok)
    print(title)
    for label in sorted(total):
        print(f"  {label:28} {passed[label] / total[label]:6.1%} of {total[label]}")


def label_of(trial: Trial) -> str:
    return f"{trial.wordings[0].kind} {trial.wordings[0].language}"


def measure_three(server: Server, ids: list[str], held: set[str], wordings: list[Wording]) -> None:
    draw = random.Random(1)
    alike = defaultdict(list)
    for wording in wordings:
        alike[wording.kind, wording.language].append(wording)
    trials = []
    for id_, before in ask(server, ids).items():
        first = draw.choice(wordings)
        pool = alike[first.kind, first.language]
        chosen = draw.sample(pool, 3) if len(pool) >= 3 else draw.choices(pool, k=3)
        if trial := plan(id_, before, chosen, draw):
            trials.append(trial)
    results = run_trials(server, trials)
    report("Three new reviews", [label_of(trial) for trial in trials], results)
    groups = [
        ("facts" if each.wordings[0].kind != "none" else "decoys")
        + (", held out" if each.business_id in held else ", trained on")
        for each in trials
    ]
    report("The same, in all", groups, results)


def measure_lone(server: Server, businesses: list[Record], wordings: list[Wording]) -> None:
    draw = random.Random(2)
    chosen = wordings * LONE_TRIALS_PER_WORDING
    twins = [
        {**draw.choice(businesses), "business_id": f"lone-{i}", "hours": {}}
        for i in range(len(chosen))
    ]
    server.load("data", twins)
    before = ask(server, [twin["business_id"] for twin in twins])
    planned = (
        plan(twin["business_id"], before[twin["business_id"]], [wording], draw)
        for twin, wording in zip(twins, chosen, strict=True)
    )
    trials = [trial for trial in planned if trial]
    results = run_trials(server, trials)
    report("An only review", [label_of(trial) for trial in trials], results)
    groups = ["facts" if each.wordings[0].kind != "none" else "decoys" for each in trials]
    report("The same, in all", groups, results)
    failed = Counter(each.wordings[0] for each, ok in zip(trials, results, strict=True) if not ok)
    print("Wordings that failed most of the time as an only review")
    for wording, count in failed.items():
        if 2 * count > LONE_TRIALS_PER_WORDING:
            print(f"  {wording.kind}: {wording.text}")


def main() -> None:
    folder = Path(sys.argv[1])
    own = Path(__file__).with_name("statement_wordings.tsv")
    wordings = read_wordings(Path(sys.argv[2]) if len(sys.argv) > 2 else own)
    businesses = list(read_records(folder, "business"))
    listed = [each for each in businesses if each["hours"] and not is_test(each)]
    ids = [each["business_id"] for each in listed]
    held = set(ids[::5])
    hidden = [each for each in businesses if is_test(each) or each["business_id"] in held]
    with scratch_server() as server:
        server.run("import", "data", folder)
        server.load("data", ({**each, "hours": {}} for each in hidden))
        server.run("train", "hours", "--dataset", "data")
        measure_three(server, ids, held, wordings)
        measure_lone(server, listed, wordings)


if __name__ == "__main__":
    main()
