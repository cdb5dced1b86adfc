"""Each day's chances, and withheld days, as the command line, HTTP and Python give them."""

import csv
import io
import json
import re
import statistics
from datetime import time

import maitre
import pytest
from harness import first_review
from maitre import v1
from wire import Wire

DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def table(server, *words):
    result = server.run(*words)
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout.removeprefix("\ufeff"))))


def share(cell):
    return pytest.approx(float(cell.removesuffix("%")) / 100, abs=0.00051)


@pytest.fixture(scope="module")
def mixed(trained):
    """A restaurant, and a least chance that withholds some of its days but not all."""

    def chances(week):
        return [day.get("rightProbability", 0) for day in week["days"]]

    weeks = trained.json("hours", "--missing")
    week = max(weeks, key=lambda each: statistics.pstdev(chances(each)))
    return week["businessId"], round((min(chances(week)) + max(chances(week))) / 2, 3)


def test_a_withheld_day_is_unknown_in_every_format(trained, mixed):
    business, least = mixed
    ask = ("hours", business, "--min-day-probability", least)
    [week] = trained.json(*ask)
    withheld = [day["rightProbability"] < least for day in week["days"]]
    assert [day["withheld"] for day in week["days"]] == withheld
    assert set(withheld) == {True, False}

    request = {"businessId": business, "options": {"minDayProbability": least}}
    assert Wire(trained).post("/maitre.v1.PredictionService/PredictHours", request).json == week

    text = trained.run(*ask).stdout
    assert [f"\n{day.title()}  withheld " in text for day in DAYS] == withheld
    [row] = table(trained, *ask, "--format", "csv")
    assert [row[f"{day}_hours"] == "withheld" for day in DAYS] == withheld
    assert trained.run(*ask, "--format", "osm").stdout == week["openingHours"] + "\n"
    assert " unknown" in row["opening_hours"]
    place = json.loads(trained.run(*ask, "--format", "schema.org").stdout)
    entries = str(place["openingHoursSpecification"]).upper()
    assert [day["day"] not in entries for day in week["days"]] == withheld
    marks = {each["name"]: each["value"] for each in place["additionalProperty"]}
    assert len(marks["withheldDays"]) == sum(withheld)


def test_python_tells_withheld_days_from_closed_ones(trained, mixed):
    business, least = mixed
    with maitre.connect(trained.address) as client:
        week = client.predict_hours(business_id=business, options={"min_day_probability": least})
        known = client.predict_hours(
            business_id=business,
            known_opening_hours="Mo 18:15-02:00; Tu off",
            options={"min_day_probability": 1},
        )
    for day, estimate in zip(maitre.days_of(week), week.days, strict=True):
        assert (day.status == "withheld") == (day.right_probability < least)
        assert day.closed_probability == estimate.closed_probability
        assert f"{day.opens[0]:%H:%M}" == estimate.opens.earliest
        assert f"{day.closes[1]:%H:%M}" == estimate.closes.latest

    monday, tuesday, *others = maitre.days_of(known)
    assert (monday.status, monday.known, monday.hours) == ("open", True, ((time(18, 15), time(2)),))
    assert (tuesday.name, tuesday.status, tuesday.hours) == ("Tuesday", "closed", ())
    assert {day.status for day in others} == {"withheld"}


def test_python_claims_nothing_for_a_model_that_gives_no_days():
    for day in maitre.days_of(v1.PredictHoursResponse(abstained=True)):
        assert day.status == "withheld"
        assert {day.right_probability, day.closed_probability, day.opens, day.closes} == {None}


def test_the_csv_of_all_restaurants_has_their_chances(trained):
    weeks = trained.json("hours", "--all")
    rows = table(trained, "hours", "--all", "--format", "csv")
    assert {row["marked_closed"] for row in rows} == {"true", "false"}
    for week, row in zip(weeks, rows, strict=True):
        assert row["marked_closed"] == json.dumps(week["closedForGood"])
        assert ("marked as closed" in row["caveats"]) == week["closedForGood"]
        if "closedForGoodProbability" in week:
            assert week["closedForGoodProbability"] == share(row["closed_for_good_probability"])
        for name, day in zip(DAYS, week["days"], strict=True):
            right = row[f"{name}_right"]
            assert day.get("rightProbability") == (share(right) if right else None)
            assert day["closedProbability"] == share(row[f"{name}_closed"])


def test_recommendations_show_closures_on_request(trained, sample):
    ask = ("recommend", "--limit", 3, first_review(sample)["user_id"])
    assert "CLOSED" not in trained.run(*ask).stdout
    assert "CLOSED is the chance" in trained.run(*ask, "--closures").stdout
    for pick in trained.json(*ask, "--closures")[0]["recommendations"]:
        [week] = trained.json("hours", pick["businessId"])
        assert pick["closedForGoodProbability"] == week["closedForGoodProbability"]
    assert "nonesuch" in trained.run(*ask, "--closures", "--hours-model", "nonesuch").stderr


def test_the_sheet_of_first_calls_fills_in_missing_hours(trained, sample):
    trained.json("import", "calls", sample)
    city = trained.json("businesses", "calls", "--missing")[0]["business"]["city"]
    ask = ("audit", "--dataset", "calls", "--new-region", city, "--limit", 2)
    shown = trained.run(*ask)
    assert "inferred:" in shown.stdout and "suspicion" not in shown.stdout
    assert "2 restaurants to call" in shown.stderr

    sheet = trained.run(*ask, "--csv").stdout
    filled = re.sub(",,$", ",corrected,Mo 09:00-17:00", sheet, flags=re.MULTILINE)
    called = {each["business"]["businessId"] for each in trained.json(*ask)}
    assert trained.json("audit", "import", "calls", "-", input=filled)[0]["businessesWritten"] == 2
    assert not called & {each["business"]["businessId"] for each in trained.json(*ask)}
    trained.json("datasets", "delete", "calls")


def test_an_evaluation_leads_with_days_and_exports_its_predictions(trained):
    summary = trained.run("evaluate", "hours", "--dataset", "sample", "--keep-predictions").stdout
    number = summary.split()[1].rstrip(":")
    [evaluation] = trained.json("evaluations", "show", number)
    values = {
        row["metric"]: row["value"]
        for row in evaluation["measurements"]
        if (row["candidate"], row["slice"]) == ("default", "all")
    }
    leading = ["error", "times_exact", "times_within_30", "week_exact", "closed_recall"]
    first_row = re.search("(?m)^default (.*)", summary)[1].split()
    assert first_row[:5] == [f"{values[metric]:.1%}" for metric in leading]

    restaurants = trained.json("evaluations", "export", number)
    rows = table(trained, "evaluations", "export", number)
    assert [(row["business_id"].removeprefix("'"), row["candidate"]) for row in rows] == [
        (each["businessId"], candidate)
        for each in restaurants
        for candidate in ("default", "majority week")
    ]
    own = [row for row in rows if row["candidate"] == "default"]
    errors = [float(row["error"]) for row in own]
    assert statistics.mean(errors) == pytest.approx(values["error"], abs=0.002)
    assert [float(row["sun_right"]) for row in own] == pytest.approx(
        [each["predictions"][0]["days"][6]["rightProbability"] for each in restaurants], abs=1e-5
    )
    with maitre.connect(trained.address) as client:
        batches = client.export_evaluation(id=int(number))
        assert sum(len(batch.restaurants) for batch in batches) == len(restaurants)
    trained.json("evaluations", "delete", number)


def test_a_budget_withholds_a_day_that_it_empties(trained):
    plain = trained.json("hours", "--missing")
    tight = trained.json("hours", "--missing", "--false-open", "0.1%")
    emptied = 0
    for before, after in zip(plain, tight, strict=True):
        lost = {each["day"] for each in before["intervals"]}
        lost -= {each["day"] for each in after["intervals"]}
        assert lost <= {day["day"] for day in after["days"] if day["withheld"]}
        emptied += len(lost)
    assert emptied > 0


def test_a_place_that_has_closed_is_not_exported_as_open(trained):
    def ask(*words):
        return trained.run("hours", "--text", "-", *words, input="It has closed for good.").stdout

    assert ask("--format", "osm") == "unknown\n"
    place = json.loads(ask("--format", "schema.org"))
    assert "likelyClosedForGood" in [each["name"] for each in place["additionalProperty"]]
    assert "openingHoursSpecification" not in place
    week = json.loads(ask("--json", "--evidence", "--min-day-probability", "20%"))
    assert week["abstained"]
    assert [each["sentence"] for each in week["evidenceAgainst"]] == ["It has closed for good."]
