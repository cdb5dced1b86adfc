"""An erased user stays erased: in trainings under way, in later imports and in the catalogues."""

import json
import os

import pytest
from harness import BUILD, QUICK, Server, first_review, wait_for
from postgres import sql

SECRET = "The waiter spilled zanzibar soup on my grandmother."


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def gate(tmp_path):
    """The extractor `gate` waits until this file exists."""
    return tmp_path / "gate"


@pytest.fixture
def server(database, gate):
    flags = ("--database", database, "--plugins", BUILD / "tests/server")
    with Server(*flags, env=os.environ | {"GATE": str(gate)}) as running:
        yield running


def test_a_training_under_way_starts_again_or_is_listed(server, sample, gate):
    business = first_review(sample)["business_id"]
    server.json("import", "d", sample)
    train = ("train", "hours", "--dataset", "d", "--pipeline")
    server.json(*train, QUICK)
    users = ("ann", "bob", "cat")
    reviews = [{"business_id": business, "user_id": user, "text": SECRET} for user in users]
    server.json("import", "d", "-", input=lines(*reviews))
    [before] = server.json(*train, QUICK)
    [operation] = server.json(*train, "gate | ridge", "--no-wait")

    def erase_in_attempt(attempt, user):
        def has_loaded():
            [now] = server.json("operations", "show", operation["id"])
            return (now["attempt"], now["stage"]) == (attempt, "extracting features")

        wait_for(has_loaded)
        return server.json("erase", "d", user)[0]

    assert erase_in_attempt(1, "nobody").get("trainingsRestarted") == []
    assert erase_in_attempt(1, "ann")["trainingsRestarted"] == [operation["id"]]
    assert erase_in_attempt(2, "bob")["trainingsRestarted"] == [operation["id"]]
    # A steady stream of erasures must not keep a training from ever ending.
    assert erase_in_attempt(3, "cat")["trainingsToRepeat"] == [operation["id"]]
    gate.touch()
    server.json("operations", "watch", operation["id"])
    [after] = server.json(*train, QUICK)
    assert after["reviewCount"] == before["reviewCount"] - 3

    def to_retrain(user):
        return server.json("erase", "d", user)[0]["modelsToRetrain"]

    assert to_retrain("ann") == to_retrain("bob") == ["hours@2"]
    assert to_retrain("cat") == ["hours@2", "hours@3"]
    server.json("models", "delete", "hours@2")
    assert to_retrain("cat") == ["hours@3"]


def test_reviews_that_come_again_without_their_user_stay_out(server):
    theirs = [
        {"review_id": "short", "business_id": "b", "user_id": "ann", "text": "Great food!"},
        {"business_id": "b", "user_id": "ann", "text": SECRET, "date": "2016-03-09"},
        {"review_id": "long", "business_id": "c", "user_id": "ann", "text": SECRET},
    ]
    server.json("import", "d", "-", input=lines(*theirs))
    server.json("import", "d", "-", input=lines({"business_id": "b", "text": SECRET}))
    assert server.json("erase", "d", " ann ")[0]["reviewsErased"] == 4

    anonymous = [{k: v for k, v in review.items() if k != "user_id"} for review in theirs]
    renumbered = {"review_id": "new", "business_id": "b", "text": SECRET}
    anothers = {"review_id": "other", "business_id": "b", "text": "Great food!"}
    renamed = theirs[2] | {"user_id": "anonymous"}
    assert server.json("import", "d", "-", input=lines(renamed))[0]["reviewsOfErasedUsers"] == 1
    [summary] = server.json("import", "d", "-", input=lines(*anonymous, renumbered, anothers))
    assert (summary["reviewsOfErasedUsers"], summary["reviewCount"]) == (4, 1)
    assert [review["reviewId"] for review in server.json("export", "d")] == ["other"]


def test_the_planners_statistics_keep_nothing_of_a_user(server, database):
    reviews = [
        {"review_id": f"zanzibar-{n}", "business_id": "b", "user_id": "zanzibar", "text": SECRET}
        for n in range(100)
    ]
    server.json("import", "d", "-", input=lines(*reviews))
    sql(database, "ANALYZE maitre.reviews_1")  # As autovacuum does, sooner or later.
    server.json("erase", "d", "zanzibar")
    sql(database, "VACUUM FULL maitre.reviews_1")
    statistics = sql(database, "SELECT * FROM pg_stats WHERE schemaname = 'maitre'")
    assert "business_id" in statistics
    assert "zanzibar" not in statistics
