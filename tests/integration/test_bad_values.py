"""A value that no record may hold is refused in the same words, whichever way it comes in."""

import json
import math

import grpc
import maitre
import pytest
from deployment import TASKS, WEAK, Deployment
from google.protobuf.timestamp_pb2 import Timestamp
from maitre import v1


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("values")) as deployment:
        for task in TASKS:
            deployment.train(task, task, WEAK[task])
        yield deployment


def assert_refused(message, *calls):
    for call in calls:
        with pytest.raises(maitre.Error, match=message) as caught:
            call()
        assert caught.value.code == grpc.StatusCode.INVALID_ARGUMENT


def import_typed(client, **records):
    request = v1.ImportDatasetRequest
    start, finish = request(start={"dataset": "d"}), request(finish={})
    return client.import_dataset(iter([start, request(records=records), finish]))


def ways_in_for_a_review(site, **fields):
    client = site.client
    reviews = [v1.Review(**{"business_id": site.business, "text": "Good."} | fields)]
    return (
        lambda: client.predict_hours(reviews=reviews, options={"evidence": True}),
        lambda: client.recommend(reviews=reviews),
        lambda: client.add_reviews(dataset="d", reviews=reviews),
        lambda: import_typed(client, reviews=reviews),
    )


@pytest.mark.parametrize("seconds", [2**63 - 1, -(2**63), 7258118400, -2208988801])
def test_a_date_out_of_range_is_refused(site, seconds):
    calls = ways_in_for_a_review(site, date=Timestamp(seconds=seconds))
    assert_refused("date must be in the years 1900 to 2199", *calls)


def test_the_first_and_last_dates_are_taken(site):
    for date in (Timestamp(seconds=-2208988800), Timestamp(seconds=7258118399, nanos=999999999)):
        for call in ways_in_for_a_review(site, date=date):
            call()
    assert_refused("nanos", *ways_in_for_a_review(site, date=Timestamp(nanos=-1)))


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("latitude", math.nan, "latitude is nan"),
        ("latitude", 90.5, "latitude is 90.5"),
        ("longitude", -math.inf, "longitude is -inf"),
        ("time_zone", "Mars/Olympus", 'no time zone "Mars/Olympus"'),
        ("time_zone", "America", "no time zone"),
        ("time_zone", "localtime", "no time zone"),
    ],
)
def test_a_place_that_is_not_on_earth_is_refused(site, field, value, message):
    client = site.client
    business = v1.Business(**{"business_id": site.business, field: value})
    sheet = f"business_id,name,{field}\nb,Nook,{value}\n"
    assert_refused(
        message,
        lambda: client.predict_hours(business=business),
        lambda: client.update_business(
            dataset="d", business=business, update_mask={"paths": [field]}
        ),
        lambda: import_typed(client, businesses=[business]),
    )
    for command in (("import", "d", "-"), ("hours", "--records", "-")):
        result = site.server.run(*command, input=sheet)
        assert result.returncode == 2, result.stdout
        assert "line 2" in result.stderr and field in result.stderr


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_no_other_number_may_be_nan_or_infinite(site, value):
    client = site.client
    assert_refused("stars", *ways_in_for_a_review(site, stars=value))
    assert_refused("min_like_probability", lambda: client.recommend(min_like_probability=value))
    for field in ("latitude", "longitude"):
        near = {"radius_km": 5, field: value}
        assert_refused(field, lambda: client.recommend(filter={"near": near}))  # noqa: B023
    for field in ("false_open_budget", "min_confidence"):
        asked = {"options": {field: value}}
        assert_refused(
            field,
            lambda: client.predict_hours(business_id=site.business, **asked),  # noqa: B023
            lambda: list(client.batch_predict_hours(selection="ALL", **asked)),  # noqa: B023
            lambda: list(client.audit_hours(**asked)),  # noqa: B023
        )
    candidate = {"pipeline": f"words | ridge(lambda={value})"}
    assert_refused("lambda", lambda: client.train(task="HOURS", dataset="d", candidate=candidate))


def test_a_stored_business_with_a_bad_zone_is_served_and_can_be_changed(site):
    server = site.server
    server.json("import", "older", site.sample)
    # Version 0.1.0 stored any zone.
    table = "businesses_" + site.sql("SELECT id FROM datasets WHERE name = 'older'")
    site.sql(f"UPDATE {table} SET time_zone = 'Mars/Olympus'")

    def stored():
        records = server.json("export", "older")
        [found] = [row for row in records if row["businessId"] == site.business and "name" in row]
        return found

    site.train("taste", "older", WEAK["taste"], dataset="older")
    assert site.ask("taste", "older").recommendations
    server.json("update", "older", site.business, "--closed")
    server.json(
        "import", "older", "-", input=json.dumps({"business_id": site.business, "name": "N"})
    )
    assert [stored()[field] for field in ("name", "closedForGood", "timeZone")] == [
        "N",
        True,
        "Mars/Olympus",
    ]
    server.json("update", "older", site.business, "--time-zone", "America/Phoenix")
    assert stored()["timeZone"] == "America/Phoenix"
