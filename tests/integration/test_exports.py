"""Inferred hours as other programs read them."""

import csv
import io
import json
import os
import random
from pathlib import Path

import pytest
from harness import first_review, run

OSM = Path(__file__).parent / "osm"
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
DAY = 24 * 60

needs_evaluator = pytest.mark.skipif(
    not (OSM / "node_modules").exists() and "CI" not in os.environ,
    reason="run `npm ci` in tests/integration/osm",
)


def minute(clock):
    return 60 * int(clock[:2]) + int(clock[3:])


def open_minutes(shifts):
    """The minutes of the week in shifts of (day, opens, closes), where equal times are 24 hours."""
    return {
        (DAYS.index(day.title()) * DAY + minute(opens) + passed) % (7 * DAY)
        for day, opens, closes in shifts
        for passed in range((minute(closes) - minute(opens)) % DAY or DAY)
    }


def evaluated(values):
    script = OSM / "open_minutes.js"
    result = run("node", script, input="\n".join(values), env=os.environ | {"TZ": "UTC"})
    assert result.returncode == 0, result.stderr
    return [
        {at for start, end in json.loads(line) for at in range(start, end)}
        for line in result.stdout.splitlines()
    ]


def random_weeks(count):
    """With closed days, split shifts, spills past midnight and stretches of 24 hours."""
    rng = random.Random(3)
    days = [
        [],
        [("00:00", "00:00")],
        [("06:00", "06:00")],
        [("11:00", "00:00")],
        [("09:15", "17:45")],
        [("18:00", "02:30")],
        [("11:30", "14:00"), ("17:00", "01:00")],
    ]
    for _ in range(count):
        kinds = rng.sample(days, 3)
        yield [(day, *shift) for day in DAYS for shift in rng.choice(kinds)]


def export(server, sample, week, form):
    """Exports exactly this week, by giving every day as known."""
    rules = ["Mo-Su off"] + [f"{day[:2]} {opens}-{closes}" for day, opens, closes in week]
    business = first_review(sample)["business_id"]
    result = server.run("hours", business, "--known", ", ".join(rules), "--format", form)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@needs_evaluator
def test_openstreetmap_reads_random_weeks_to_the_minute(trained, sample):
    weeks = [[], *random_weeks(60)]
    values = [export(trained, sample, week, "osm") for week in weeks]
    for week, value, minutes in zip(weeks, values, evaluated(values), strict=True):
        assert minutes == open_minutes(week), value


@needs_evaluator
@pytest.mark.parametrize(("form", "separator"), [("osm", "\t"), ("csv", ",")])
def test_a_table_has_the_hours_of_the_answers(trained, form, separator):
    text = trained.run("hours", "--missing", "--format", form).stdout
    rows = list(csv.DictReader(io.StringIO(text), delimiter=separator))
    answers = trained.json("hours", "--missing")
    assert answers
    assert [row["business_id"].removeprefix("'") for row in rows] == [
        answer["businessId"] for answer in answers
    ]
    assert evaluated(row["opening_hours"] for row in rows) == [
        open_minutes((each["day"], each["opens"], each["closes"]) for each in answer["intervals"])
        for answer in answers
    ]


def test_schema_org_has_equal_times_only_for_closed_days(trained, sample):
    for week in random_weeks(20):
        entries = json.loads(export(trained, sample, week, "schema.org"))
        shifts = [
            (each["dayOfWeek"].removeprefix("https://schema.org/"), each["opens"], each["closes"])
            for each in entries["openingHoursSpecification"]
        ]
        opening = [
            (day, opens, closes.replace("23:59", "00:00"))
            for day, opens, closes in shifts
            if opens != closes
        ]
        assert open_minutes(opening) == open_minutes(week)
        closed = [day for day, opens, closes in shifts if opens == closes == "00:00"]
        assert sorted(closed + list({day for day, _, _ in opening})) == sorted(DAYS)


def test_inferred_hours_cannot_be_imported_as_listed_ones(trained, sample):
    [before] = trained.json("import", "exports", sample)
    for form in ("--format=osm", "--format=csv", "--format=schema.org", "--json"):
        text = trained.run("hours", "--missing", form).stdout
        assert "inferred" in text
        result = trained.run("import", "exports", "-", input=text)
        assert "inferred hours" in result.stdout or form == "--format=schema.org"
        assert trained.json("datasets", "show", "exports")[0]["revision"] == before["revision"]
    trained.json("datasets", "delete", "exports")
